/* text_itm.c: what the firmware printed. It is indented, so that no line of it can pass for the report's. */
#include <string.h>

#include "formats/export/text_writer.h"
#include "profile/itm_text.h"

static void write_port(const struct pp_port_text *port, const char *of_core, struct pp_buffer *out)
{
    pp_buffer_printf(out, "\nITM port %u%s: %s byte%s", port->port, of_core, pp_grouped(port->bytes).text,
                     port->bytes == 1 ? "" : "s");
    if (port->binary) {
        pp_buffer_printf(out, " of binary data\n");
        return;
    }
    if (port->omitted)
        pp_buffer_printf(out, ", the last %s here", pp_grouped(port->bytes - port->omitted).text);
    if (port->breaks)
        pp_buffer_printf(out, "; some may be missing in %s place%s", pp_grouped(port->breaks).text,
                         port->breaks == 1 ? "" : "s");
    pp_buffer_printf(out, "\n");
    for (const char *line = port->text; *line;) {
        size_t size = strcspn(line, "\n");
        pp_buffer_printf(out, "%s%.*s\n", size ? "  " : "", (int)size, line);
        line += size + (line[size] != '\0');
    }
}

void pp_text_itm(const struct pp_summary *core, const char *of_core, struct pp_buffer *out)
{
    for (size_t i = 0; core->text && i < core->text->count; i++)
        write_port(&core->text->ports[i], of_core, out);
}
