/* folded.c: "main;filter;crc_step 500", for flame graphs and speedscope. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/name_table.h"
#include "formats/export/paths.h"
#include "formats/export/writers.h"

struct folded {
    bool of_stacks, names_cores, out_of_memory;
    struct pp_buffer line;
    struct pp_name_table lines; /* Paths that differ only in their addresses make one. */
    uint64_t *counts;
    size_t capacity;
};

/* The format has no escapes. A last word that is a number would be read as a second count. */
static void append_frame(struct pp_buffer *line, const char *name)
{
    if (line->size)
        pp_buffer_append(line, ";", 1);
    for (; *name; name++) {
        bool before_number = *name == ' ' && !name[1 + strspn(name + 1, "0123456789. ")];
        pp_buffer_append(line, *name == ';' ? ":" : before_number ? "_" : name, 1);
    }
}

static void take(void *context, const struct pp_path *path)
{
    struct folded *folded = context;
    struct pp_buffer *line = &folded->line;
    if (path->is_stack != folded->of_stacks)
        return;
    pp_buffer_clear(line);
    if (folded->names_cores)
        pp_buffer_printf(line, "[core %u]", path->core);
    if (path->task)
        append_frame(line, path->task);
    for (size_t i = path->depth; i-- > 0;)
        append_frame(line, path->frames[i].name);
    uint32_t number;
    if (!line->out_of_memory &&
        pp_name_table_number(&folded->lines, pp_buffer_text(line), line->size, UINT32_MAX - 1, &number) &&
        PP_RESERVE(folded->counts, folded->capacity, number + (size_t)1))
        folded->counts[number] += path->count;
    else
        folded->out_of_memory = true;
}

bool pp_export_folded(struct pp_export *export, pp_error *err)
{
    struct folded folded = {.of_stacks = pp_paths_have_stacks(export->summary),
                            .names_cores = export->summary->next_core};
    bool ok =
        pp_paths_each(export, "folded", take, &folded, err) && (!folded.out_of_memory || pp_fail_memory(err));
    for (uint32_t i = 0; ok && i < folded.lines.count; i++) {
        pp_buffer_printf(&export->out, "%s %" PRIu64 "\n", pp_name_table_text(&folded.lines, i),
                         folded.counts[i]);
        pp_export_drain(export);
    }
    pp_buffer_free(&folded.line);
    pp_name_table_free(&folded.lines);
    free(folded.counts);
    return ok;
}
