/* json_itm.c: the "text" array. */
#include "formats/export/json_writer.h"
#include "profile/itm_text.h"

void pp_json_itm(struct writer *w, const struct pp_summary *core)
{
    for (size_t i = 0; core->text && i < core->text->count; i++) {
        const struct pp_port_text *port = &core->text->ports[i];
        json_t *object = push(w, shared_array(w, "text"), json_object());
        put_count(w, object, "port", port->port);
        put_count(w, object, "core", core->core_index);
        put(w, object, "text", json_string(port->text));
        put_count(w, object, "bytes", port->bytes);
        put_count(w, object, "omitted_bytes", port->omitted);
        put_count(w, object, "breaks", port->breaks);
        put(w, object, "binary", json_boolean(port->binary));
    }
}
