/* vcd.c: a value change dump (IEEE 1364, 18.2), with a wire for each handler and task, and a vector or a real
 * for each variable. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/name_table.h"
#include "formats/export/happenings.h"
#include "formats/export/time_order.h"
#include "formats/export/writers.h"

/* A core's signals. The wires come first. */
enum {
    FIRST_TASK = PP_EXCEPTIONS,
    FIRST_VARIABLE = FIRST_TASK + PP_MOST_TASKS,
    SIGNALS = FIRST_VARIABLE + PP_ROSTER_VARIABLES,
};

struct core {
    char levels[SIGNALS]; /* Of a wire '0', '1' or 'x'; 0 for a signal that is not declared. */
    uint16_t wires[FIRST_VARIABLE];
    size_t wire_count;
};

struct vcd {
    struct pp_export *export;
    struct pp_roster *roster;
    struct core cores[PP_PROFILE_CORES];
    struct pp_name_table names;
    struct pp_time_order order;
    struct pp_buffer line;
    uint64_t written_ns;
};

/* Letters only, which no reader can take for a keyword or a time. */
static void append_code(struct pp_buffer *out, unsigned core, unsigned signal)
{
    for (unsigned rest = core * SIGNALS + signal + 1; rest; rest /= 26)
        pp_buffer_append(out, &(char){(char)('a' + rest % 26)}, 1);
}

static unsigned width_of(const struct pp_value_type *type)
{
    return type->bit_count ? type->bit_count : 8 * PP_MIN(type->size, 8);
}

/* A name ends at a blank, a dot opens a scope, and a bracket a range of bits. Readers merge equal names. */
static void append_name(struct vcd *vcd, unsigned core, unsigned signal, const char *name)
{
    struct pp_buffer *word = &vcd->line;
    pp_buffer_clear(word);
    for (; *name; name++) {
        bool plain = (*name >= '0' && *name <= '9') || ((*name | 0x20) >= 'a' && (*name | 0x20) <= 'z');
        pp_buffer_append(word, plain ? name : "_", 1);
    }
    pp_buffer_printf(&vcd->export->out, " %s", pp_buffer_text(word));
    pp_buffer_printf(word, " %u", core);
    size_t known = vcd->names.count;
    uint32_t number;
    if (pp_name_table_number(&vcd->names, pp_buffer_text(word), word->size, SIZE_MAX, &number) &&
        number < known)
        pp_buffer_printf(&vcd->export->out, "_%u", signal);
}

static const char *name_of(const struct pp_core_roster *roster, unsigned signal)
{
    if (signal < FIRST_TASK)
        return roster->handlers[signal];
    if (signal < FIRST_VARIABLE)
        return roster->switched_to[signal - FIRST_TASK] ? pp_task_name(&roster->tasks, signal - FIRST_TASK)
                                                        : NULL;
    const char *name = roster->variables[signal - FIRST_VARIABLE].name;
    return *name ? name : NULL;
}

static void declare(struct vcd *vcd, unsigned core, unsigned signal, const char *name)
{
    struct pp_buffer *out = &vcd->export->out;
    const struct pp_value_type *type =
        signal < FIRST_VARIABLE ? NULL : &vcd->roster->cores[core].variables[signal - FIRST_VARIABLE].type;
    if (!type)
        vcd->cores[core].wires[vcd->cores[core].wire_count++] = (uint16_t)signal;
    vcd->cores[core].levels[signal] = 'x';
    if (type && type->kind == PP_VALUE_FLOAT)
        pp_buffer_printf(out, "$var real 64 ");
    else
        pp_buffer_printf(out, "$var %s %u ", type && type->kind == PP_VALUE_SIGNED ? "integer" : "wire",
                         type ? width_of(type) : 1);
    append_code(out, core, signal);
    append_name(vcd, core, signal, name);
    pp_buffer_printf(out, " $end\n");
}

/* Returns how many signals it has. */
static size_t declare_scope(struct vcd *vcd, unsigned core, const char *scope, unsigned first, unsigned end)
{
    size_t count = 0;
    for (unsigned signal = first; signal < end; signal++) {
        const char *name = name_of(&vcd->roster->cores[core], signal);
        if (name && !count++)
            pp_buffer_printf(&vcd->export->out, "$scope module %s $end\n", scope);
        if (name)
            declare(vcd, core, signal, name);
    }
    if (count)
        pp_buffer_printf(&vcd->export->out, "$upscope $end\n");
    return count;
}

static bool write_head(struct vcd *vcd, pp_error *err)
{
    struct pp_buffer *out = &vcd->export->out;
    size_t count = 0;
    pp_buffer_printf(out, "$version probeprof $end\n$timescale 1 ns $end\n");
    for (const struct pp_summary *core = vcd->export->summary; core; core = core->next_core) {
        pp_buffer_printf(out, "$scope module core%u $end\n", core->core_index);
        count += declare_scope(vcd, core->core_index, "interrupts", 0, FIRST_TASK);
        count += declare_scope(vcd, core->core_index, "tasks", FIRST_TASK, FIRST_VARIABLE);
        count += declare_scope(vcd, core->core_index, "variables", FIRST_VARIABLE, SIGNALS);
        pp_buffer_printf(out, "$upscope $end\n");
    }
    if (!count) {
        pp_fail(err, PP_E_UNSUPPORTED,
                "the vcd format needs interrupts, task switches or variables, and this input has none");
        return pp_hint(err, "record with --exceptions or --tasks, over SWO, or with --watch VARIABLE");
    }
    vcd->written_ns = (uint64_t)llround(vcd->export->summary->start_s * 1e9);
    pp_buffer_printf(out, "$enddefinitions $end\n#%" PRIu64 "\n", vcd->written_ns);
    for (unsigned core = 0; core < PP_PROFILE_CORES; core++) {
        for (size_t i = 0; i < vcd->cores[core].wire_count; i++) {
            pp_buffer_printf(out, "x");
            append_code(out, core, vcd->cores[core].wires[i]);
            pp_buffer_printf(out, "\n");
        }
    }
    return true;
}

static void write_change(void *context, uint64_t time_ns, const char *change)
{
    struct vcd *vcd = context;
    if (time_ns > vcd->written_ns)
        pp_buffer_printf(&vcd->export->out, "#%" PRIu64 "\n", vcd->written_ns = time_ns);
    pp_buffer_printf(&vcd->export->out, "%s\n", change);
    pp_export_drain(vcd->export);
}

static void set_wire(struct vcd *vcd, const struct pp_happening *it, unsigned signal, char level)
{
    char *now = &vcd->cores[it->core].levels[signal];
    if (!*now || *now == level)
        return;
    *now = level;
    pp_buffer_clear(&vcd->line);
    pp_buffer_append(&vcd->line, &level, 1);
    append_code(&vcd->line, it->core, signal);
    pp_time_order_add(&vcd->order, it->time_ns, &vcd->line);
}

static void set_wires(struct vcd *vcd, const struct pp_happening *it, unsigned first, unsigned end,
                      char level)
{
    const struct core *core = &vcd->cores[it->core];
    for (size_t i = 0; i < core->wire_count; i++)
        if (core->wires[i] >= first && core->wires[i] < end)
            set_wire(vcd, it, core->wires[i], level);
}

static void set_variable(struct vcd *vcd, const struct pp_happening *it)
{
    const struct pp_value_type *type = &vcd->roster->cores[it->core].variables[it->number].type;
    struct pp_buffer *line = &vcd->line;
    pp_buffer_clear(line);
    if (type->kind == PP_VALUE_FLOAT) {
        pp_buffer_printf(line, "r%.17g ", it->type ? pp_value_number(type, it->value) : NAN);
    } else if (!it->type) {
        pp_buffer_printf(line, "bx ");
    } else {
        pp_buffer_append(line, "b", 1);
        for (unsigned bit = PP_MIN(width_of(type), 64); bit-- > 0;)
            pp_buffer_append(line, it->value >> bit & 1 ? "1" : "0", 1);
        pp_buffer_append(line, " ", 1);
    }
    append_code(line, it->core, FIRST_VARIABLE + it->number);
    pp_time_order_add(&vcd->order, it->time_ns, line);
}

static void take(void *context, const struct pp_happening *it)
{
    struct vcd *vcd = context;
    switch (it->kind) {
    case PP_HAPPENED_ENTER:
        set_wire(vcd, it, it->number, '0'); /* In case its exit went unseen. */
        set_wire(vcd, it, it->number, '1');
        break;
    case PP_HAPPENED_EXIT:
        set_wire(vcd, it, it->number, '0');
        break;
    case PP_HAPPENED_RETURN:
        if (it->number == PP_THREAD_MODE)
            set_wires(vcd, it, 0, FIRST_TASK, '0');
        break;
    case PP_HAPPENED_SWITCH:
        set_wires(vcd, it, FIRST_TASK, FIRST_VARIABLE, '0');
        set_wire(vcd, it, FIRST_TASK + it->number, '1');
        break;
    case PP_HAPPENED_BREAK:
        set_wires(vcd, it, 0, FIRST_VARIABLE, 'x');
        break;
    case PP_HAPPENED_WRITE:
    case PP_HAPPENED_POLL:
    case PP_HAPPENED_READ:
        if (it->type || it->kind == PP_HAPPENED_WRITE)
            set_variable(vcd, it);
        break;
    default:
        break;
    }
}

bool pp_export_vcd(struct pp_export *export, pp_error *err)
{
    struct vcd *vcd = calloc(1, sizeof *vcd);
    if (!vcd)
        return pp_fail_memory(err);
    vcd->export = export;
    vcd->order = (struct pp_time_order){.take = write_change, .context = vcd};
    vcd->roster = pp_roster_read(export, err);
    bool ok = vcd->roster && write_head(vcd, err) && pp_roster_check_times(vcd->roster, "vcd", err) &&
              pp_happenings_tell(export, vcd->roster, take, vcd, err);
    ok = pp_time_order_finish(&vcd->order, ok ? err : NULL) && ok;
    uint64_t end_ns = (uint64_t)llround((export->summary->start_s + export->summary->duration_s) * 1e9);
    pp_buffer_printf(&export->out, "#%" PRIu64 "\n", PP_MAX(end_ns, vcd->written_ns + 1));
    pp_buffer_free(&vcd->line);
    pp_name_table_free(&vcd->names);
    pp_roster_free(vcd->roster);
    free(vcd);
    return ok;
}
