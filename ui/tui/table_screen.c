/* table_screen.c: the hotspots, by function, file or line. */
#include <string.h>

#include "base/array.h"
#include "ui/tui/figures.h"
#include "ui/tui/footer.h"
#include "ui/tui/header.h"
#include "ui/tui/notices.h"
#include "ui/tui/prompt.h"

enum {
    TEXT_WIDTH = 34, /* What the columns of figures leave for names, if they can. */
    LEAST_WIDTH_FOR_TWO = 32,
    USUAL_NAME_WIDTH = 24,
    LEAST_WIDTH_FOR_FOLDERS = 40,
    LEAST_WIDTH_FOR_CALLER = 6,
    LEAST_WIDTH_OF_A_CORE = 38,
    TEXT_WIDTH_OF_A_CORE = 16,
};

static void go_back(struct pp_view *view)
{
    struct pp_table *table = &view->table;
    if (*table->filter) {
        *table->filter = '\0';
    } else if (table->only_file) {
        table->only_file = NULL;
        table->followed = view->followed_file;
        view->chosen.grouping = PP_BY_FILE;
    }
}

static void open_file(struct pp_view *view, const char *file)
{
    view->followed_file = view->table.followed;
    view->table.only_file = file;
    *view->table.filter = '\0';
    view->chosen.grouping = PP_BY_LINE;
    pp_table_rewind(&view->table);
}

static void describe_unknown(struct pp_view *view)
{
    const struct pp_symbols *symbols = pp_session_symbols(view->model.session);
    const struct pp_pc_count *hottest = NULL;
    for (size_t i = 0; i < view->summary->pc_count; i++) {
        const struct pp_pc_count *pc = &view->summary->pcs[i];
        if ((!hottest || pc->samples > hottest->samples) && !pp_symbols_function_at(symbols, pc->address))
            hottest = pc;
    }
    if (hottest)
        pp_footer_say(view, "No function covers these samples. Of all such addresses, 0x%08x has most: %s.",
                      hottest->address, pp_percent(hottest->share).text);
    else
        pp_footer_say(view, "These samples came with no address.");
}

static void open_row(struct pp_view *view)
{
    const struct pp_row *row = pp_table_selected(&view->table);
    if (!row)
        return;
    pp_table_follow(&view->table);
    uint32_t line = view->chosen.grouping == PP_BY_LINE ? row->line : 0;
    if (row->function)
        pp_function_screen_open(view, row->function, (struct pp_location){row->name, row->file, line});
    else if (row->kind == PP_ROW_SLEEP)
        pp_footer_say(view, "The core runs no code while it sleeps. Press a to leave that time out.");
    else if (row->kind == PP_ROW_UNKNOWN)
        describe_unknown(view);
    else if (*row->file)
        open_file(view, row->file);
    else
        pp_footer_say(view, "This code has no debug information. Press g to see it by function.");
}

static void next_sort(struct pp_view *view)
{
    view->table.sort = (view->table.sort + 1) % PP_SORT_COUNT;
    if (view->table.sort == PP_SORT_NAME && view->chosen.grouping == PP_BY_FILE)
        view->table.sort = PP_SORT_FILE;
    view->table.reversed = false;
}

static void invert_sort(struct pp_view *view)
{
    view->table.reversed = !view->table.reversed;
}

static void next_grouping(struct pp_view *view)
{
    view->chosen.grouping = (view->chosen.grouping + 1) % PP_GROUPINGS;
    if (view->table.sort == PP_SORT_NAME && view->chosen.grouping == PP_BY_FILE)
        view->table.sort = PP_SORT_FILE;
    view->table.only_file = NULL;
    pp_table_rewind(&view->table);
}

static void filter_changed(struct pp_view *view)
{
    struct pp_table *table = &view->table;
    view->answer[sizeof table->filter - 1] = '\0';
    memcpy(table->filter, view->answer, sizeof table->filter);
    pp_table_rewind(table);
}

static void filter_answered(struct pp_view *view, bool accepted)
{
    if (!accepted)
        *view->table.filter = '\0';
}

static void ask_filter(struct pp_view *view)
{
    static const struct pp_question question = {.label = "Filter:",
                                                .hint = "Enter keeps it, Esc drops it",
                                                .changed = filter_changed,
                                                .answered = filter_answered};
    pp_prompt_ask(view, &question, view->table.filter);
}

static const struct pp_key keys[] = {
    {{KEY_ENTER},
     "Enter",
     "Open",
     "Open a function's source and instructions, or a file's lines",
     open_row,
     false},
    {{'s', KEY_F(6)}, "s", "Sort", "Sort by share, function or file", next_sort, false},
    {{'i'}, "i", NULL, "Invert the order", invert_sort, false},
    {{'/', KEY_F(4)},
     "/",
     "Filter",
     "Show only rows whose function or file has some text",
     ask_filter,
     false},
    {{PP_KEY_ESCAPE, KEY_BACKSPACE}, "Esc", NULL, "Drop the filter, or leave a file's lines", go_back, false},
    {{'g'}, "g", "Group", "Group by function, file or line", next_grouping, false},
    {{0}, NULL, NULL, NULL, NULL, false},
};

static bool navigate(struct pp_view *view, int key)
{
    if (!pp_cursor_move(&view->table.cursor, key))
        return false;
    pp_table_follow(&view->table);
    return true;
}

static bool update(struct pp_view *view, pp_error *err)
{
    return pp_table_update(&view->table, view->summary, err);
}

static enum pp_style style_of(const struct pp_row *row, enum pp_style for_code)
{
    return row->kind == PP_ROW_SLEEP     ? PP_STYLE_ASLEEP
           : row->kind == PP_ROW_UNKNOWN ? PP_STYLE_WARM
                                         : for_code;
}

static bool is_inlined(const struct pp_row *row)
{
    return row->function && strcmp(row->name, row->function->name) != 0;
}

static void draw_name(struct pp_pen *pen, const struct pp_view *view, const struct pp_row *row)
{
    pp_pen_text(pen, style_of(row, PP_STYLE_PLAIN),
                pp_text_after(pen->theme, row->name, view->table.cursor.pan));
    if (is_inlined(row) && pp_pen_room(pen) > LEAST_WIDTH_FOR_CALLER)
        pp_pen_printf(pen, PP_STYLE_FAINT, " in %s", row->function->name);
}

/* As many whole folders as fit, if the column is wide. */
static const char *short_path(const struct pp_pen *pen, const char *path, int width)
{
    const char *name = pp_path_name(path);
    if (pp_pen_room(pen) < LEAST_WIDTH_FOR_FOLDERS)
        return name;
    while (path < name && pp_text_width(pen->theme, path) > width)
        path += strcspn(path, "/\\") + 1;
    return path;
}

static void draw_place(struct pp_pen *pen, const struct pp_row *row, enum pp_style style, bool with_line)
{
    char line[16] = "";
    if (with_line && row->line)
        snprintf(line, sizeof line, ":%u", row->line);
    struct pp_pen path = *pen;
    pp_pen_right(&path, (int)strlen(line));
    pp_pen_text(&path, style, short_path(pen, row->file, pp_pen_room(&path)));
    pen->x = path.x;
    pp_pen_text(pen, style, line);
}

static void draw_file_beside(struct pp_pen *pen, const struct pp_view *view, const struct pp_row *row)
{
    (void)view;
    draw_place(pen, row, PP_STYLE_FAINT, false);
}

static void draw_file(struct pp_pen *pen, const struct pp_view *view, const struct pp_row *row)
{
    if (row->kind != PP_ROW_CODE)
        draw_name(pen, view, row);
    else if (*row->file)
        pp_pen_text(pen, PP_STYLE_PLAIN,
                    pp_text_after(pen->theme, pp_path_name(row->file), view->table.cursor.pan));
    else
        pp_pen_text(pen, PP_STYLE_WARM, "[no debug information]");
}

static void draw_folder(struct pp_pen *pen, const struct pp_view *view, const struct pp_row *row)
{
    (void)view;
    char folder[PP_PATH_SIZE];
    snprintf(folder, sizeof folder, "%.*s", (int)(pp_path_name(row->file) - row->file), row->file);
    pp_pen_tail(pen, PP_STYLE_FAINT, folder);
}

static void draw_line(struct pp_pen *pen, const struct pp_view *view, const struct pp_row *row)
{
    (void)view;
    draw_place(pen, row, PP_STYLE_PLAIN, true);
}

#define NOT_SORTABLE PP_SORT_COUNT

static const struct column {
    const char *title;
    enum pp_sort sort;
    void (*draw)(struct pp_pen *pen, const struct pp_view *view, const struct pp_row *row);
} columns[PP_GROUPINGS][2] = {
    [PP_BY_FUNCTION] = {{"Function", PP_SORT_NAME, draw_name}, {"File", PP_SORT_FILE, draw_file_beside}},
    [PP_BY_FILE] = {{"File", PP_SORT_FILE, draw_file}, {"Folder", NOT_SORTABLE, draw_folder}},
    [PP_BY_LINE] = {{"Function", PP_SORT_NAME, draw_name}, {"Line", PP_SORT_FILE, draw_line}},
};

static int widest_name(const struct pp_table *table, const struct pp_theme *theme)
{
    int widest = 0;
    for (size_t i = 0; i < table->count; i++) {
        const struct pp_row *row = &table->rows[i];
        int width = pp_text_width(theme, *row->name ? row->name : pp_path_name(row->file));
        if (is_inlined(row))
            width += (int)strlen(" in ") + pp_text_width(theme, row->function->name);
        widest = PP_MAX(widest, width);
    }
    return widest;
}

static int first_column_width(const struct pp_view *view, int room, int widest)
{
    /* A line's number is what tells its row from the next, so that column is never left out. */
    if (room < LEAST_WIDTH_FOR_TWO)
        return view->chosen.grouping == PP_BY_LINE ? room / 2 : room;
    return PP_MIN(PP_MAX(widest + 1, USUAL_NAME_WIDTH), room * 5 / 8);
}

static void draw_column_title(struct pp_pen *pen, const struct column *column, const struct pp_table *table)
{
    const struct pp_glyphs *glyphs = pen->theme->glyphs;
    if (column->sort == table->sort)
        pp_pen_printf(pen, PP_STYLE_SORTED, "%s%s", column->title,
                      table->reversed ? glyphs->descending : glyphs->ascending);
    else
        pp_pen_text(pen, PP_STYLE_HEADING, column->title);
}

static int text_width(const struct pp_view *view)
{
    return view->cores->next_core ? TEXT_WIDTH_OF_A_CORE : TEXT_WIDTH;
}

/* Returns the width of the first column of text. */
static int draw_heading(struct pp_view *view, struct pp_area *area)
{
    struct pp_table *table = &view->table;
    const struct column *pair = columns[view->chosen.grouping];
    const char *mark = table->reversed ? area->theme->glyphs->ascending : area->theme->glyphs->descending;
    struct pp_area nowhere = {.theme = area->theme};
    struct pp_pen pen = pp_area_top(area->height > 1 ? area : &nowhere);
    pp_figures_heading(&pen, text_width(view), table->sort == PP_SORT_SHARE ? mark : NULL);

    int widest = widest_name(table, area->theme);
    int width = pen.end ? first_column_width(view, pp_pen_room(&pen), widest) : area->width;
    pp_cursor_limit_pan(&table->cursor, widest - width);
    struct pp_pen first = pp_pen_left(&pen, width + 1);
    draw_column_title(&first, &pair[0], table);
    struct column second = pair[1];
    if (view->chosen.grouping == PP_BY_LINE && view->summary->by_blocks)
        second.title = "Block from";
    draw_column_title(&pen, &second, table);
    return width;
}

static void draw_row(const struct pp_view *view, struct pp_pen *pen, const struct pp_row *row,
                     int first_width)
{
    const struct column *pair = columns[view->chosen.grouping];
    double largest = view->table.largest_share;
    struct pp_figures figures = {.share = row->share,
                                 .samples = row->samples,
                                 .from_polling = row->from_polling,
                                 .bar = largest > 0 ? row->share.value / largest : 0,
                                 .style =
                                     row->kind == PP_ROW_SLEEP ? PP_STYLE_ASLEEP : pp_heat(row->share.value)};
    pp_figures_row(pen, text_width(view), &figures);
    struct pp_pen first = pp_pen_left(pen, first_width);
    pair[0].draw(&first, view, row);
    pp_pen_left(pen, 1);
    pair[1].draw(pen, view, row);
}

/* Says what the table is limited to, and what that adds up to. */
static void draw_limits(const struct pp_view *view, struct pp_area *area)
{
    const struct pp_table *table = &view->table;
    if ((!*table->filter && !table->only_file) || area->height < 3)
        return;
    struct pp_pen pen = pp_area_bottom(area);
    if (!view->question)
        pp_pen_text_right(&pen, PP_STYLE_FAINT, " Esc shows all ");
    pp_pen_printf(&pen, PP_STYLE_WARNING, " %s in %zu %s", pp_percent(table->total_share).text, table->count,
                  table->count == 1 ? "row" : "rows");
    if (table->only_file)
        pp_pen_printf(&pen, PP_STYLE_WARNING, " of %s", pp_path_name(table->only_file));
    if (*table->filter)
        pp_pen_printf(&pen, PP_STYLE_WARNING, " with \"%s\"", table->filter);
}

static void draw_table(struct pp_view *view, bool in_focus, struct pp_area *area)
{
    struct pp_table *table = &view->table;
    draw_limits(view, area);
    int first_width = draw_heading(view, area);
    pp_cursor_fit(&table->cursor, table->count, area->height);
    if (!view->summary->row_count)
        pp_notices_explain_silence(view, area);
    else if (!table->count)
        pp_notices_explain(area, "No row matches.", "Press Esc to see all rows.");

    for (size_t i = table->cursor.first_shown; i < table->count && area->height; i++) {
        struct pp_pen pen = pp_area_top(area);
        pen.selected = in_focus && i == table->cursor.selected;
        draw_row(view, &pen, &table->rows[i], first_width);
    }
}

/* It is filtered and sorted like the one in focus, and shows its top. */
static void draw_other_core(const struct pp_view *view, const struct pp_summary *core, struct pp_area *area)
{
    struct pp_view other = *view;
    other.summary = core;
    other.table.rows = NULL;
    other.table.capacity = 0;
    pp_table_rewind(&other.table);
    if (pp_table_update(&other.table, core, NULL))
        draw_table(&other, false, area);
    pp_table_free(&other.table);
}

/* The cores stand side by side, in as many pages as the width needs. */
static void draw(struct pp_view *view, struct pp_area *area)
{
    if (!view->cores->next_core) {
        draw_table(view, true, area);
        return;
    }
    int count = 0;
    int focus = 0;
    for (const struct pp_summary *core = view->cores; core; core = core->next_core, count++)
        focus = core == view->summary ? count : focus;
    int shown = PP_MAX(PP_MIN(count, area->width / LEAST_WIDTH_OF_A_CORE), 1);
    int place = 0;
    for (const struct pp_summary *core = view->cores; core; core = core->next_core, place++) {
        if (place / shown != focus / shown)
            continue;
        struct pp_area pane = *area;
        pane.x = (area->width + 1) / shown * (place % shown);
        pane.width = (area->width + 1) / shown - 1;
        pp_header_draw_core(core, place == focus, &pane);
        if (place == focus)
            draw_table(view, true, &pane);
        else
            draw_other_core(view, core, &pane);
    }
}

const struct pp_screen pp_table_screen = {
    .name = "Hotspots", .keys = keys, .update = update, .draw = draw, .navigate = navigate};
