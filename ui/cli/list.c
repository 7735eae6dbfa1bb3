/* list.c: what this build knows. */
#include <strings.h>

#include "api/inventory.h"
#include "base/array.h"
#include "ui/cli/commands.h"
#include "ui/cli/output.h"

static bool list_formats(struct pp_buffer *out, pp_error *err)
{
    (void)err;
    pp_buffer_printf(out, "Inputs, recognised by their content:\n");
    for (size_t i = 0; pp_input_format(i); i++)
        pp_buffer_printf(out, "  %-12s %s\n", pp_input_format(i)->name, pp_input_format(i)->description);
    pp_buffer_printf(out, "Outputs, chosen by --format or the file's extension:\n");
    for (size_t i = 0; pp_export_format(i); i++)
        pp_buffer_printf(out, "  %-12s %s (.%s)\n", pp_export_format(i)->name,
                         pp_export_format(i)->description, pp_export_format(i)->extension);
    return true;
}

static bool list_events(const struct pp_arguments *arguments, pp_error *err)
{
    struct pp_buffer text = {0};
    bool ok = pp_inventory_events(arguments->options.target, arguments->event_files.items, &text, err) &&
              pp_output_write(&text, NULL, err);
    pp_buffer_free(&text);
    return ok;
}

bool pp_command_list(struct pp_arguments *arguments, pp_error *err)
{
    static const struct {
        const char *name;
        bool (*write)(struct pp_buffer *out, pp_error *err);
    } topics[] = {
        {"targets", pp_inventory_targets}, {"probes", pp_inventory_probes}, {"formats", list_formats}};
    if (arguments->operands.count == 1 && strcasecmp(arguments->operands.items[0], "events") == 0)
        return list_events(arguments, err);
    for (size_t i = 0; i < PP_COUNT(topics) && arguments->operands.count == 1; i++) {
        if (strcasecmp(arguments->operands.items[0], topics[i].name) == 0) {
            struct pp_buffer text = {0};
            bool ok = topics[i].write(&text, err) && pp_output_write(&text, NULL, err);
            pp_buffer_free(&text);
            return ok;
        }
    }
    return pp_fail(err, PP_E_ARGUMENT, "`list` takes one of: targets, probes, events, formats");
}
