/* function_screen.c: one function, as source lines and instructions. */
#include <string.h>

#include "base/array.h"
#include "ui/tui/figures.h"
#include "ui/tui/footer.h"
#include "ui/tui/notices.h"

enum {
    TEXT_WIDTH = 54, /* What the columns of figures leave for code, if they can. */
    LINE_NUMBER_WIDTH = 5,
    ADDRESS_WIDTH = 10,
    INSTRUCTION_WIDTH = 40,
    LEAST_HEIGHT_FOR_CAPTIONS = 5,
};

static const char *const layout_titles[PP_LAYOUT_COUNT] = {
    [PP_LAYOUT_MIXED] = "Source and instructions",
    [PP_LAYOUT_SOURCE] = "Source",
    [PP_LAYOUT_INSTRUCTIONS] = "Instructions by address",
};

void pp_function_screen_open(struct pp_view *view, const struct pp_function *function, struct pp_location at)
{
    pp_error err;
    struct pp_symbols *symbols = pp_session_symbols(view->model.session);
    struct pp_annotation *annotation = pp_annotation_new(symbols, view->options->sources, function, &err);
    if (!annotation) {
        pp_footer_complain(view, &err);
        return;
    }
    pp_annotation_free(view->function.annotation);
    view->function = (struct pp_function_state){
        .function = function, .annotation = annotation, .layout = view->function.layout, .wanted = at};
    view->screen = &pp_function_screen;
}

static bool same_line(const struct pp_location *a, const struct pp_location *b)
{
    return a->line == b->line && strcmp(a->file, b->file) == 0;
}

/* Orders by share, and equal shares by position. */
static bool is_hotter(const struct pp_item *a, const struct pp_item *b)
{
    return a->share > b->share || (a->share == b->share && a < b);
}

/* The hottest item that is cooler than `than`, and on `line`; either may be NULL. NULL if there is none. */
static const struct pp_item *find_hottest(const struct pp_function_state *state, const struct pp_item *than,
                                          const struct pp_location *line)
{
    size_t count;
    const struct pp_item *items = pp_annotation_items(state->annotation, &count);
    const struct pp_item *best = NULL;
    for (size_t i = 0; i < count; i++) {
        const struct pp_item *item = &items[i];
        bool eligible = line ? item->kind != PP_ITEM_INLINED && same_line(&item->location, line)
                             : item->innermost && item->share > 0;
        if (eligible && (!than || is_hotter(than, item)) && (!best || is_hotter(item, best)))
            best = item;
    }
    return best;
}

/* NULL if there are no items. */
static const struct pp_item *selected_item(const struct pp_function_state *state)
{
    size_t count;
    const struct pp_item *items = pp_annotation_items(state->annotation, &count);
    return state->cursor.selected < count ? &items[state->cursor.selected] : NULL;
}

static void select_item(struct pp_function_state *state, const struct pp_item *item)
{
    size_t count;
    if (!item)
        return;
    state->cursor.selected = (size_t)(item - pp_annotation_items(state->annotation, &count));
    state->centre = true;
}

static void next_hot_spot(struct pp_view *view)
{
    struct pp_function_state *state = &view->function;
    const struct pp_item *selected = selected_item(state);
    const struct pp_item *next = selected && selected->innermost ? find_hottest(state, selected, NULL) : NULL;
    select_item(state, next ? next : find_hottest(state, NULL, NULL));
}

static void next_layout(struct pp_view *view)
{
    struct pp_function_state *state = &view->function;
    const struct pp_item *selected = selected_item(state);
    if (selected)
        state->wanted = selected->location;
    state->placed = false;
    state->layout = (state->layout + 1) % PP_LAYOUT_COUNT;
}

static void go_back(struct pp_view *view)
{
    view->screen = &pp_table_screen;
}

static const struct pp_key keys[] = {
    {{PP_KEY_ESCAPE, KEY_BACKSPACE}, "Esc", "Back", "Go back to the table", go_back, false},
    {{'n'}, "n", "Next hot", "Go to the hottest place, then to the next hottest", next_hot_spot, false},
    {{'v', '\t'},
     "v",
     "View",
     "Show source with instructions, source alone, or instructions by address",
     next_layout,
     false},
    {{0}, NULL, NULL, NULL, NULL, false},
};

static bool navigate(struct pp_view *view, int key)
{
    return pp_cursor_move(&view->function.cursor, key);
}

static bool update(struct pp_view *view, pp_error *err)
{
    struct pp_function_state *state = &view->function;
    if (view->summary->by_blocks)
        state->layout = PP_LAYOUT_INSTRUCTIONS;
    if (!pp_annotation_update(state->annotation, view->summary, state->layout, err))
        return false;
    if (!state->placed) {
        const struct pp_item *wanted = state->wanted.line ? find_hottest(state, NULL, &state->wanted) : NULL;
        select_item(state, wanted ? wanted : find_hottest(state, NULL, NULL));
        state->placed = true;
    }
    size_t count;
    pp_annotation_items(state->annotation, &count);
    state->cursor.count = count;
    return true;
}

/* NULL while the function has no samples. */
static const struct pp_row *find_row(const struct pp_view *view)
{
    for (size_t i = 0; i < view->summary->row_count; i++) {
        if (view->summary->rows[i].function == view->function.function)
            return &view->summary->rows[i];
    }
    return NULL;
}

static void draw_caption(const struct pp_view *view, const struct pp_row *row, struct pp_pen *pen)
{
    const struct pp_function *function = view->function.function;
    struct pp_location origin = pp_symbols_function_origin(pp_session_symbols(view->model.session), function);
    char share[96] = "  no samples ";
    if (row)
        snprintf(share, sizeof share, "  %s%s (%s) ", pp_percent(row->share.value).text,
                 row->from_polling ? "*" : "", pp_interval(row->share).text);
    if (pp_pen_room(pen) >= 2 * (int)strlen(share))
        pp_pen_text_right(pen, PP_STYLE_STRONG, share);
    pp_pen_left(pen, 1);
    pp_pen_text(pen, PP_STYLE_KEY, function->name);
    if (origin.line)
        pp_pen_printf(pen, PP_STYLE_PLAIN, "  %s:%u", pp_path_name(origin.file), origin.line);
    if (pp_pen_room(pen) >= 28)
        pp_pen_printf(pen, PP_STYLE_FAINT, "  %u bytes at 0x%08x", function->end - function->start,
                      function->start);
}

/* Says what is missing, and how to get it. */
static void draw_shortcomings(const struct pp_function_state *state, struct pp_area *area)
{
    size_t count;
    const struct pp_item *items = pp_annotation_items(state->annotation, &count);
    const char *missing_file = NULL;
    bool has_lines = false;
    for (size_t i = 0; i < count; i++) {
        has_lines |= items[i].location.line > 0;
        if (!missing_file && items[i].kind == PP_ITEM_LINE && items[i].location.line && !items[i].text)
            missing_file = items[i].location.file;
    }
    if (!pp_annotation_has_instructions(state->annotation)) {
        struct pp_pen pen = pp_area_bottom(area);
        pp_pen_text(&pen, PP_STYLE_WARM,
                    " Only sampled addresses are shown. For instructions, add --elf FILE.");
    }
    if (missing_file) {
        struct pp_pen pen = pp_area_bottom(area);
        pp_pen_text(&pen, PP_STYLE_WARM, " Use --source-map OLD=NEW to find ");
        pp_pen_tail(&pen, PP_STYLE_WARM, missing_file);
    } else if (count && !has_lines) {
        struct pp_pen pen = pp_area_bottom(area);
        pp_pen_text(&pen, PP_STYLE_WARM, " This function has no source lines. Compile it with -g.");
    }
}

static void draw_source(struct pp_pen *pen, const struct pp_function_state *state, const struct pp_item *item)
{
    enum pp_style style = item->samples ? PP_STYLE_STRONG : PP_STYLE_PLAIN;
    if (!item->location.line) {
        pp_pen_text(pen, PP_STYLE_FAINT, "(no source line)");
    } else if (!item->text) {
        pp_pen_printf(pen, style, "%s:%u", pp_path_name(item->location.file), item->location.line);
    } else {
        const char *text = item->text + (state->layout == PP_LAYOUT_MIXED ? strspn(item->text, " ") : 0);
        pp_pen_printf(pen, PP_STYLE_LABEL, "%-*u ", LINE_NUMBER_WIDTH - 1, item->location.line);
        pp_pen_text(pen, item->kind == PP_ITEM_CONTEXT ? PP_STYLE_FAINT : style,
                    pp_text_after(pen->theme, text, state->cursor.pan));
    }
}

static void draw_inlined(struct pp_pen *pen, const struct pp_function_state *state,
                         const struct pp_item *item)
{
    pp_pen_text(pen, PP_STYLE_FAINT, "inlined ");
    pp_pen_text(pen, PP_STYLE_INLINED, pp_text_after(pen->theme, item->location.function, state->cursor.pan));
    pp_pen_printf(pen, PP_STYLE_FAINT, "  %s", pp_path_name(item->location.file));
}

static void draw_instruction(struct pp_pen *pen, const struct pp_function_state *state,
                             const struct pp_item *item)
{
    bool by_address = state->layout == PP_LAYOUT_INSTRUCTIONS;
    pp_pen_printf(pen, PP_STYLE_FAINT, "%s%08x  ", by_address ? "" : "  ", item->address);
    if (by_address && item->location.line) {
        int room = pp_pen_room(pen);
        struct pp_pen place = pp_pen_right(pen, PP_MAX(room / 3, room - INSTRUCTION_WIDTH));
        char text[256];
        snprintf(text, sizeof text, "%.200s:%u", pp_path_name(item->location.file), item->location.line);
        pp_pen_left(&place, 1);
        pp_pen_tail(&place, PP_STYLE_LABEL, text);
        if (pp_pen_room(&place) > 8 && strcmp(item->location.function, state->function->name) != 0)
            pp_pen_printf(&place, PP_STYLE_INLINED, "  %s", item->location.function);
    }
    if (item->text)
        pp_pen_text(pen, item->samples ? PP_STYLE_PLAIN : PP_STYLE_FAINT,
                    pp_text_after(pen->theme, item->text, state->cursor.pan));
    else
        pp_pen_printf(pen, PP_STYLE_FAINT, "+0x%x", item->address - state->function->start);
}

static void (*const item_drawers[])(struct pp_pen *pen, const struct pp_function_state *state,
                                    const struct pp_item *item) = {
    [PP_ITEM_LINE] = draw_source,
    [PP_ITEM_CONTEXT] = draw_source,
    [PP_ITEM_INLINED] = draw_inlined,
    [PP_ITEM_INSTRUCTION] = draw_instruction,
};

/* Shares are of all the time, as in the table; bars and colours are relative to the function. */
static void draw_item(const struct pp_view *view, const struct pp_row *row, struct pp_pen *pen,
                      const struct pp_item *item)
{
    struct pp_figures figures = {0};
    if (row && row->share.value > 0 && (item->samples || item->share > 0)) {
        figures.samples = item->samples;
        figures.share = pp_summary_part(view->summary, row, item->samples, item->share);
        figures.from_polling = row->from_polling;
        figures.bar = item->share / row->share.value;
        figures.style = pp_heat(figures.bar);
    }
    pp_figures_row(pen, TEXT_WIDTH, &figures);
    int depth = PP_MIN(item->depth, pp_pen_room(pen) / 6);
    for (int level = 0; level < depth; level++)
        pp_pen_text(pen, PP_STYLE_INLINED, pen->theme->glyphs->nesting);
    item_drawers[item->kind](pen, &view->function, item);
}

static int widest_text(const struct pp_theme *theme, const struct pp_item *items, size_t count)
{
    int widest = 0;
    for (size_t i = 0; i < count; i++) {
        const char *text = items[i].kind == PP_ITEM_INLINED ? items[i].location.function : items[i].text;
        int width = text ? pp_text_width(theme, text) : 0;
        widest = PP_MAX(widest, width);
    }
    return widest;
}

/* The function's own line that an item comes under, or failing that the item. */
static size_t enclosing_line(const struct pp_item *items, size_t index)
{
    for (size_t i = index + 1; i-- > 0;) {
        if (items[i].depth == 0 && items[i].kind != PP_ITEM_INSTRUCTION)
            return i;
    }
    return index;
}

static void draw(struct pp_view *view, struct pp_area *area)
{
    struct pp_function_state *state = &view->function;
    const struct pp_row *row = find_row(view);
    size_t count;
    const struct pp_item *items = pp_annotation_items(state->annotation, &count);
    if (area->height >= LEAST_HEIGHT_FOR_CAPTIONS)
        draw_shortcomings(state, area);
    if (area->height >= 3) {
        struct pp_pen pen = pp_area_top(area);
        draw_caption(view, row, &pen);
        pen = pp_area_top(area);
        pp_figures_heading(&pen, TEXT_WIDTH, NULL);
        pp_pen_text(&pen, PP_STYLE_HEADING,
                    view->summary->by_blocks ? "Blocks, each from a branch target to the next taken branch"
                                             : layout_titles[state->layout]);
    }

    state->cursor.page = (size_t)PP_MAX(area->height, 1);
    if (state->centre)
        pp_cursor_jump(&state->cursor, state->cursor.selected);
    state->centre = false;
    pp_cursor_fit(&state->cursor, count, area->height);
    if (state->cursor.pan)
        pp_cursor_limit_pan(&state->cursor, widest_text(area->theme, items, count) - ADDRESS_WIDTH);
    if (!count)
        pp_notices_explain(area, "This function has no samples.", "Press Esc to go back.");
    for (size_t i = state->cursor.first_shown; i < count && area->height; i++) {
        struct pp_pen pen = pp_area_top(area);
        pen.selected = i == state->cursor.selected;
        /* A line stays in sight for as long as its instructions are. */
        bool pinned = i == state->cursor.first_shown && !pen.selected;
        draw_item(view, row, &pen, &items[pinned ? enclosing_line(items, i) : i]);
    }
}

const struct pp_screen pp_function_screen = {
    .name = "Function", .keys = keys, .update = update, .draw = draw, .navigate = navigate};
