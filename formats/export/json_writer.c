#include "formats/export/json_writer.h"

#include "base/warning.h"

struct warning_list {
    struct writer *w;
    json_t *array;
};

static void put_warning(void *context, const struct pp_summary *core,
                        const struct pp_summary_warning *warning)
{
    const struct warning_list *list = context;
    json_t *object = push(list->w, list->array, json_object());
    put(list->w, object, "code", json_string(pp_warning_name(warning->code)));
    put(list->w, object, "message", json_string(warning->message));
    if (core)
        put_count(list->w, object, "core", core->core_index);
}

void pp_json_warnings(struct writer *w, json_t *array, const struct pp_summary *summary)
{
    pp_summary_each_warning(summary, put_warning, &(struct warning_list){w, array});
}

static int append_text(const char *text, size_t size, void *out)
{
    pp_buffer_append(out, text, size);
    return 0;
}

void pp_json_finish(json_t *root, struct pp_buffer *out)
{
    bool dumped = root && json_dump_callback(root, append_text, out, JSON_INDENT(2)) == 0;
    out->out_of_memory |= !dumped;
    json_decref(root);
    pp_buffer_append(out, "\n", 1);
}
