/* callgrind.c: the Callgrind format, version 1, for KCachegrind and callgrind_annotate. Readers add up the
 * lines of one place, so each path is written as it comes. */
#include <inttypes.h>
#include <string.h>

#include "base/name_table.h"
#include "formats/export/paths.h"
#include "formats/export/writers.h"

struct callgrind {
    struct pp_export *export;
    struct pp_name_table files, functions;
    bool has_stacks;
};

/* Numbered, since a bare name that begins with a bracket would be taken for a number. */
static void write_name(struct pp_buffer *out, const char *key, struct pp_name_table *table, const char *name)
{
    size_t known = table->count;
    uint32_t number = 0;
    name = *name ? name : "???";
    pp_name_table_number(table, name, strlen(name), UINT32_MAX - 1, &number);
    pp_buffer_printf(out, "%s=(%" PRIu32 ")%s%s\n", key, number + 1, number < known ? "" : " ",
                     number < known ? "" : name);
}

/* Inlined code counts at the line that it was inlined into, so that each function stays one entry. */
static void write_function(struct callgrind *callgrind, const char *file_key, const char *function_key,
                           const struct pp_named_frame *frame)
{
    struct pp_export *export = callgrind->export;
    write_name(&export->out, file_key, &callgrind->files,
               frame->function ? pp_symbols_function_origin(export->symbols, frame->function).file : "");
    write_name(&export->out, function_key, &callgrind->functions,
               frame->function ? frame->function->name : frame->name);
}

static void take(void *context, const struct pp_path *path)
{
    struct callgrind *callgrind = context;
    struct pp_buffer *out = &callgrind->export->out;
    const struct pp_named_frame *callee = NULL;
    for (const struct pp_named_frame *frame = path->frames; frame < path->frames + path->depth; frame++) {
        if (frame->inlined)
            continue;
        write_function(callgrind, "fl", "fn", frame);
        if (callee) {
            /* Samples do not count calls, but with a count of 0 the cost would become the caller's own. */
            write_function(callgrind, "cfi", "cfn", callee);
            pp_buffer_printf(out, "calls=%" PRIu64 " 0x%" PRIx32 " %" PRIu32 "\n", path->count,
                             pp_frame_site(callee->frame), callee->line);
        }
        pp_buffer_printf(out, "0x%" PRIx32 " %" PRIu32, pp_frame_site(frame->frame), frame->line);
        pp_buffer_printf(out,
                         callgrind->has_stacks && !path->is_stack ? " 0 %" PRIu64 "\n" : " %" PRIu64 "\n",
                         path->count);
        callee = frame;
    }
}

bool pp_export_callgrind(struct pp_export *export, pp_error *err)
{
    struct callgrind callgrind = {.export = export, .has_stacks = pp_paths_have_stacks(export->summary)};
    uint64_t samples = 0, stacks = 0;
    for (const struct pp_summary *core = export->summary; core; core = core->next_core) {
        samples += core->samples.total;
        stacks += core->stacks ? core->stacks->samples : 0;
    }
    struct pp_buffer *out = &export->out;
    pp_buffer_printf(out, "# callgrind format\nversion: 1\ncreator: probeprof\npositions: instr line\n");
    if (callgrind.has_stacks)
        pp_buffer_printf(out, "events: Stacks Samples\nsummary: %" PRIu64 " %" PRIu64 "\n\n", stacks,
                         samples);
    else
        pp_buffer_printf(out, "events: Samples\nsummary: %" PRIu64 "\n\n", samples);
    if (pp_symbols_elf_count(export->symbols) == 1)
        pp_buffer_printf(out, "ob=(1) %s\n", pp_export_elf_path(export, 0, true).text);
    bool ok = pp_paths_each(export, "callgrind", take, &callgrind, err) &&
              (!(callgrind.files.out_of_memory || callgrind.functions.out_of_memory) || pp_fail_memory(err));
    pp_name_table_free(&callgrind.files);
    pp_name_table_free(&callgrind.functions);
    return ok;
}
