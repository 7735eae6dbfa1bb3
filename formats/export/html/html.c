/* html.c: the report as one page: the template, style and scripts of page/, around the run's data. */
#include <string.h>

#include "base/embedded.h"
#include "base/text.h"
#include "formats/export/html/page.h"
#include "formats/export/writers.h"

extern const struct pp_embedded_file pp_page_template[], pp_page_styles[], pp_page_scripts[];

enum {
    REAL_DIGITS = 12
};

uint32_t pp_page_string(struct pp_page *page, const char *text)
{
    const json_t *known = json_object_get(page->string_indexes, text);
    if (known)
        return (uint32_t)json_integer_value(known);
    size_t index = json_array_size(page->strings);
    push(&page->w, page->strings, json_string(text));
    put_count(&page->w, page->string_indexes, text, index);
    return (uint32_t)index;
}

/* A '<' can only be inside a JSON string. Without any, no name can end the element that holds the data. */
static int append_data(const char *text, size_t size, void *context)
{
    struct pp_export *export = context;
    for (const char *end = text + size, *bracket; text < end; text = bracket ? bracket + 1 : end) {
        bracket = memchr(text, '<', (size_t)(end - text));
        pp_buffer_append(&export->out, text, (size_t)((bracket ? bracket : end) - text));
        if (bracket)
            pp_buffer_printf(&export->out, "\\u003c");
    }
    pp_export_drain(export);
    return 0;
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* A page that is one file cannot import, so the modules are joined into one. An import takes one line. */
static void append_module(struct pp_buffer *out, const char *text)
{
    for (size_t length; *text; text += length) {
        if (starts_with(text, "export "))
            text += strlen("export ");
        length = strcspn(text, "\n");
        length += text[length] == '\n';
        if (!starts_with(text, "import "))
            pp_buffer_append(out, text, length);
    }
}

/* Appends the template up to a placeholder, and returns what follows that. */
static const char *append_until(struct pp_buffer *out, const char *template, const char *placeholder)
{
    const char *place = strstr(template, placeholder);
    pp_buffer_append(out, template, (size_t)(place - template));
    return place + strlen(placeholder);
}

static bool write_page(struct pp_export *export, const json_t *data)
{
    struct pp_buffer *out = &export->out;
    const char *rest = append_until(out, pp_page_template->text, "{{style}}");
    for (const struct pp_embedded_file *style = pp_page_styles; style->name; style++)
        pp_buffer_append(out, style->text, style->size);
    rest = append_until(out, rest, "{{data}}");
    if (json_dump_callback(data, append_data, export, JSON_COMPACT | JSON_REAL_PRECISION(REAL_DIGITS)) != 0)
        return false;
    rest = append_until(out, rest, "{{script}}");
    for (const struct pp_embedded_file *script = pp_page_scripts; script->name; script++)
        append_module(out, script->text);
    pp_buffer_append(out, rest, strlen(rest));
    return true;
}

bool pp_export_html(struct pp_export *export, pp_error *err)
{
    struct pp_page page = {.export = export,
                           .w = {.summary = export->summary, .root = json_object()},
                           .string_indexes = json_object()};
    char title[256];
    pp_text_printable(title, sizeof title, export->title);
    put(&page.w, page.w.root, "title", json_string(title));
    page.strings = put(&page.w, page.w.root, "strings", json_array());
    pp_page_string(&page, "");
    pp_page_add_tables(&page);
    pp_page_add_calls(&page);
    bool ok = pp_page_add_listings(&page, err) && pp_page_add_timeline(&page, err) &&
              ((!page.w.failed && write_page(export, page.w.root)) || pp_fail_memory(err));
    json_decref(page.string_indexes);
    json_decref(page.w.root);
    return ok;
}
