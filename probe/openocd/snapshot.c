#include "probe/openocd/snapshot.h"

#include <inttypes.h>

#include "base/array.h"
#include "base/os/clock.h"
#include "protocols/tcl_rpc.h"

/* The steps of probe/snapshot.c. The result is the fields below, each register, and for each stack its
 * address, its length and its words. A Jim without a clock leaves the time at 0. */
static const char procedures[] =
    "proc probeprof_read {target at} {lindex [$target read_memory $at 32 1] 0}\n"
    "proc probeprof_await {target bit} {\n"
    "  upvar seen seen\n"
    "  foreach try [range 8] {\n"
    "    set status [probeprof_read $target 0xE000EDF0]\n"
    "    set seen [expr {$seen | $status}]\n"
    "    if {$status & $bit} {return [expr {$try + 1}]}\n"
    "  }\n"
    "  return 0\n"
    "}\n"
    "proc probeprof_window {target at ranges most} {\n"
    "  set at [expr {$at & ~3}]; set size 0; set words {}\n"
    "  foreach {low top} $ranges {\n"
    "    if {$at >= $low && $at <= $top} {set size [expr {$top - $at < $most ? $top - $at : $most}]; break}\n"
    "  }\n"
    "  while {$size >= 4 && [catch {$target read_memory $at 32 [expr {$size / 4}]} words]} {\n"
    "    set words {}; set size [expr {(($at + $size - 1) & ~1023) - $at}]\n"
    "  }\n"
    "  concat [format {0x%x 0x%x} $at [llength $words]] $words\n"
    "}\n"
    "proc probeprof_snapshot {target wanted ranges most} {\n"
    "  set outcome 0; set stuck 0; set begin 0; set end 0; set stacks {0x0 0x0 0x0 0x0}\n"
    "  set values [lrepeat 19 0x0]\n"
    "  set causes [probeprof_read $target 0xE000ED30]\n"
    "  set seen [probeprof_read $target 0xE000EDF0]\n"
    "  set control [expr {0xA05F0000 | ($seen & 1 ? $seen & 0x49 : 0)}]\n"
    "  if {$seen & 0xA0000 || ($seen & 1 && $seen & 6) || [$target curstate] ne {running}} {\n"
    "    return [concat [format {0x2 0x0 0x%x 0x0} $seen] $values $stacks]\n"
    "  }\n"
    "  catch {\n"
    "    if {!($control & 1)} {probeprof_write $target 0xE000EDF0 [expr {$control | 1}]}\n"
    "    catch {set begin [clock microseconds]}\n"
    "    probeprof_write $target 0xE000EDF0 [expr {$control | 3}]\n"
    "    if {![probeprof_await $target 0x20000]} {error running}\n"
    "    if {$control & 1 && [probeprof_read $target 0xE000ED30] & ~$causes & 0x1E} {set outcome 2; error "
    "theirs}\n"
    "    set tries 0\n"
    "    foreach number $wanted {\n"
    "      if {$number == 18 && !([lindex $values 16] & 0x1FF)} continue\n"
    "      probeprof_write $target 0xE000EDF4 $number\n"
    "      if {$tries != 1 && ![set tries [probeprof_await $target 0x10000]]} {error slow}\n"
    "      lset values $number [probeprof_read $target 0xE000EDF8]\n"
    "    }\n"
    "    set stacks [concat [probeprof_window $target [lindex $values 13] $ranges $most] \\\n"
    "                       [probeprof_window $target [lindex $values 18] $ranges $most]]\n"
    "    set outcome 1\n"
    "  }\n"
    "  foreach try [range [expr {$outcome == 2 ? 0 : 8}]] {\n"
    "    set stuck [catch {\n"
    "      probeprof_write $target 0xE000EDF0 [expr {$control | 1}]\n"
    "      catch {set end [clock microseconds]}\n"
    "      if {!($control & 1)} {probeprof_write $target 0xE000EDF0 $control}\n"
    "    }]\n"
    "    if {!$stuck} break\n"
    "  }\n"
    "  set took [expr {$begin && $end > $begin ? ($end - $begin) & 0xFFFFFFFF : 0}]\n"
    "  concat [format {0x%x 0x%x 0x%x 0x%x} $outcome $stuck $seen $took] $values $stacks\n"
    "}\n";

enum field {
    OUTCOME,
    STUCK,
    STATUSES,
    HALTED_US,
    FIELDS
};

static bool take_core(const char *text, struct pp_stopped_core *core)
{
    text = pp_tcl_numbers(text, core->registers, PP_CORE_REGISTERS);
    for (size_t i = 0; text && i < PP_STACK_WINDOWS; i++) {
        struct pp_stack_window *window = &core->windows[i];
        uint32_t place[2];
        text = pp_tcl_numbers(text, place, 2);
        if (!text || place[1] > PP_COUNT(window->words))
            return false;
        window->address = place[0];
        window->word_count = place[1];
        text = pp_tcl_numbers(text, window->words, window->word_count);
    }
    return text;
}

bool pp_openocd_snapshot(struct pp_rpc *rpc, const char *after_write, const struct pp_snapshot_plan *plan,
                         struct pp_snapshot *snapshot, pp_error *err)
{
    *snapshot = (struct pp_snapshot){0};
    struct pp_buffer lists = {0};
    pp_buffer_printf(&lists, "{");
    for (unsigned number = 0; number < PP_CORE_REGISTERS; number++)
        if (plan->registers >> number & 1)
            pp_buffer_printf(&lists, " %u", number);
    pp_buffer_printf(&lists, "} {");
    for (size_t i = 0; i < plan->range_count; i++)
        pp_buffer_printf(&lists, " 0x%" PRIx32 " 0x%" PRIx32, plan->ranges[i].low, plan->ranges[i].top);
    uint64_t begin_ns = pp_now_ns();
    pp_error cause;
    const char *reply =
        pp_rpc_call(rpc, &cause,
                    "proc probeprof_write {target at word} {$target write_memory $at 32 $word%s}\n"
                    "%sprobeprof_snapshot $target %s} %" PRIu32,
                    after_write, procedures, pp_buffer_text(&lists), plan->most_bytes);
    uint64_t call_ns = pp_now_ns() - begin_ns;
    pp_buffer_free(&lists);
    if (!reply) {
        /* OpenOCD may have died in mid-stop. */
        snapshot->left_stopped = cause.code == PP_E_PROBE;
        return pp_pass_on(err, &cause);
    }

    uint32_t fields[FIELDS];
    const char *rest = pp_tcl_numbers(reply, fields, FIELDS);
    if (!rest || fields[OUTCOME] > PP_SNAPSHOT_FOREIGN || !take_core(rest, &snapshot->core))
        return pp_fail(err, PP_E_TARGET, "OpenOCD gave '%.60s' where registers were expected", reply);
    snapshot->outcome = (enum pp_snapshot_outcome)fields[OUTCOME];
    snapshot->left_stopped = fields[STUCK];
    snapshot->statuses = fields[STATUSES];
    snapshot->core.known = plan->registers;
    if (snapshot->outcome != PP_SNAPSHOT_FOREIGN)
        snapshot->halted_ns = fields[HALTED_US] ? PP_MIN(fields[HALTED_US] * PP_US, call_ns) : call_ns;
    return !snapshot->left_stopped || pp_fail(err, PP_E_TARGET, "OpenOCD could not resume the core");
}
