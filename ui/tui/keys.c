#include "ui/tui/keys.h"

#include "base/array.h"
#include "ui/tui/footer.h"
#include "ui/tui/page.h"
#include "ui/tui/prompt.h"
#include "ui/tui/save.h"
#include "ui/tui/tabs.h"

static void toggle_recent(struct pp_view *view)
{
    view->chosen.recent = !view->chosen.recent;
}

static void toggle_awake(struct pp_view *view)
{
    view->chosen.awake = !view->chosen.awake;
}

static void toggle_pause(struct pp_view *view)
{
    pp_error err;
    if (view->model.paused)
        pp_model_resume(&view->model);
    else if (pp_model_pause(&view->model, &err))
        pp_footer_say(view, "The view is paused; capture goes on. Press p to resume.");
    else
        pp_footer_complain(view, &err);
}

static void clear_profile(struct pp_view *view)
{
    pp_model_clear(&view->model);
    pp_footer_say(view, "Cleared. A recording still holds the whole run.");
}

static void next_core(struct pp_view *view)
{
    view->core = (view->summary->next_core ? view->summary->next_core : view->cores)->core_index;
    pp_table_rewind(&view->table);
}

static void toggle_screen(struct pp_view *view, const struct pp_screen *screen)
{
    view->screen = view->screen == screen ? &pp_table_screen : screen;
}

static void show_stacks(struct pp_view *view)
{
    toggle_screen(view, &pp_stacks_screen);
}

static void show_branches(struct pp_view *view)
{
    toggle_screen(view, &pp_branches_screen);
}

static void show_interrupts(struct pp_view *view)
{
    toggle_screen(view, &pp_interrupts_screen);
}

static void show_output(struct pp_view *view)
{
    toggle_screen(view, &pp_itm_screen);
}

static void show_help(struct pp_view *view)
{
    pp_page_toggle(view, &pp_help_screen);
}

static void show_warnings(struct pp_view *view)
{
    pp_page_toggle(view, &pp_warnings_screen);
}

static void quit(struct pp_view *view)
{
    view->quit = true;
}

const struct pp_key pp_figure_keys[] = {
    {{'S'}, "S", "Stacks", "Show callers and callees, or go back", show_stacks, false},
    {{'B'}, "B", "Branches", "Show the recorded branches, or go back", show_branches, false},
    {{'e'}, "e", "IRQs", "Show the interrupts, or go back to the hotspots", show_interrupts, false},
    {{'o'}, "o", "Output", "Show what the firmware printed, or go back", show_output, false},
    {{'t'}, "t", "Time", "Switch between the last seconds and the whole run", toggle_recent, true},
    {{'p', ' '}, "p", "Pause", "Hold the figures still, or resume; capture goes on", toggle_pause, true},
    {{'r'}, "r", "Save", "Save the whole run so far as a recording", pp_save_ask, true},
    {{'a'}, "a", "Awake", "Switch between shares of all time and of the time awake", toggle_awake, false},
    {{'c'}, "c", "Clear", "Forget the samples so far", clear_profile, true},
    {{0}, NULL, NULL, NULL, NULL, false},
};

const struct pp_key pp_general_keys[] = {
    {{'\t'}, "Tab", "Core", "Turn to the next core", next_core, false},
    {{'w'}, "w", NULL, "Read every warning in full", show_warnings, false},
    {{'?', 'h', KEY_F(1)}, "?", "Help", "Show or close this help", show_help, false},
    {{'q', 'Q', KEY_F(10)}, "q", "Quit", "Quit; so does Ctrl-C", quit, false},
    {{0}, NULL, NULL, NULL, NULL, false},
};

bool pp_key_offered(const struct pp_view *view, const struct pp_key *key)
{
    if (key->act == toggle_awake)
        return !view->summary->units;
    if (key->act == show_stacks)
        return view->summary->stacks || view->screen == &pp_stacks_screen;
    if (key->act == show_branches)
        return view->summary->branches || view->screen == &pp_branches_screen;
    if (key->act == show_interrupts)
        return view->summary->exceptions || view->screen == &pp_interrupts_screen;
    if (key->act == show_output)
        return view->summary->text || view->screen == &pp_itm_screen;
    return key->act == next_core ? view->cores->next_core != NULL : view->model.live || !key->live_only;
}

static bool try_keys(struct pp_view *view, const struct pp_key *keys, int code)
{
    for (const struct pp_key *key = keys; key->act; key++) {
        for (size_t i = 0; i < PP_COUNT(key->codes) && key->codes[i]; i++) {
            if (key->codes[i] == code && pp_key_offered(view, key)) {
                key->act(view);
                return true;
            }
        }
    }
    return false;
}

static void suspend(struct pp_view *view)
{
    if (view->model.live)
        pp_footer_say(view, "Ctrl-Z is ignored: stopping probeprof would freeze OpenOCD. Press q to quit.");
    else
        pp_display_suspend(view->display);
}

void pp_keys_press(struct pp_view *view, int code)
{
    const struct pp_screen *front = pp_view_front(view);
    if (code == KEY_RESIZE)
        return;
    pp_footer_dismiss(view);
    if (code == PP_CONTROL('L')) {
        pp_display_repaint();
    } else if (code == PP_CONTROL('Z')) {
        suspend(view);
    } else if (view->question) {
        pp_prompt_press(view, code);
    } else if (!front->navigate(view, code) && !try_keys(view, front->keys, code) &&
               !try_keys(view, pp_general_keys, code) && !front->is_page && !pp_tabs_press(view, code)) {
        try_keys(view, pp_figure_keys, code);
    }
}
