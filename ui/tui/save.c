#include "ui/tui/save.h"

#include <string.h>

#include "base/text.h"
#include "ui/tui/footer.h"
#include "ui/tui/prompt.h"

enum {
    LONGEST_STEM = 100
};

static void name_given(struct pp_view *view, bool accepted);
static void overwrite_answered(struct pp_view *view, bool accepted);

static const struct pp_question name_question = {
    .label = "Save as:", .hint = "Enter saves, Esc cancels, Ctrl-U erases", .answered = name_given};

static const struct pp_question overwrite_question = {.label = "Overwrite? (y/N)",
                                                      .hint = "A file has this name already",
                                                      .yes_or_no = true,
                                                      .answered = overwrite_answered};

/* No shell is there to expand "~/". */
static bool answered_path(const struct pp_view *view, char path[PP_PATH_SIZE], pp_error *err)
{
    const char *home = strncmp(view->answer, "~/", 2) == 0 ? pp_environment("HOME") : NULL;
    int length = snprintf(path, PP_PATH_SIZE, "%s%s", home ? home : "", view->answer + (home ? 1 : 0));
    return length < PP_PATH_SIZE || pp_fail(err, PP_E_ARGUMENT, "that path is too long");
}

/* After a failure the question stays open, for another name. */
static void save(struct pp_view *view, bool may_overwrite)
{
    char path[PP_PATH_SIZE];
    pp_error err;
    bool named = answered_path(view, path, &err);
    if (named && !may_overwrite && pp_path_exists(path) && !pp_path_is_folder(path)) {

        pp_prompt_ask(view, &overwrite_question, NULL);
    } else if (named && pp_session_save(view->model.session, path, &err)) {
        pp_footer_say(view, "Saved the run so far as %s", path);
    } else {
        pp_footer_complain(view, &err);
        pp_prompt_ask(view, &name_question, NULL);
    }
}

static void name_given(struct pp_view *view, bool accepted)
{
    const char *name = pp_text_trim(view->answer);
    memmove(view->answer, name, strlen(name) + 1);
    if (accepted && *view->answer)
        save(view, false);
    else
        pp_footer_say(view, "Nothing was saved.");
}

static void overwrite_answered(struct pp_view *view, bool accepted)
{
    if (accepted)
        save(view, true);
    else
        pp_prompt_ask(view, &name_question, NULL);
}

/* Suggests the first of "app.ppr", "app-2.ppr" and so on that is free. */
void pp_save_ask(struct pp_view *view)
{
    char stem[LONGEST_STEM];
    pp_text_printable(stem, sizeof stem, pp_path_name(view->options->title));
    stem[strcspn(stem, ".,? ")] = '\0';
    const char *base = *stem ? stem : "run";

    char name[LONGEST_STEM + 32];
    snprintf(name, sizeof name, "%s.ppr", base);
    for (unsigned number = 2; pp_path_exists(name); number++)
        snprintf(name, sizeof name, "%s-%u.ppr", base, number);
    pp_prompt_ask(view, &name_question, name);
}
