#include "base/warning.h"

bool pp_warning_is_note(unsigned code)
{
    return code == PP_WARN_POWER_DRAW || code == PP_WARN_CORE_STOPPED || code == PP_WARN_SLEEP_STOPS_CLOCK ||
           code == PP_WARN_ALIASING_UNCHECKED || code == PP_WARN_CLEANED_UP ||
           code == PP_WARN_SAMPLES_GAVE_WAY || code == PP_WARN_COUNTERS_ONLY ||
           code == PP_WARN_TRACE_SOURCES || code == PP_WARN_TASK_WITH_INTERRUPTS ||
           code == PP_WARN_EVENTS_IGNORED;
}

const char *pp_warning_name(unsigned code)
{
    static const char *const names[PP_WARN_END] = {
        [PP_WARN_ELF_MISMATCH] = "elf_mismatch",
        [PP_WARN_SWO_SILENT] = "swo_silent",
        [PP_WARN_OVERFLOW] = "overflow",
        [PP_WARN_DAMAGED] = "damaged",
        [PP_WARN_ALIASING] = "aliasing",
        [PP_WARN_TARGET_RESET] = "target_reset",
        [PP_WARN_CLOCK_CHANGED] = "clock_changed",
        [PP_WARN_TRUNCATED] = "truncated",
        [PP_WARN_ALIASING_UNCHECKED] = "aliasing_unchecked",
        [PP_WARN_SLEEP_STOPS_CLOCK] = "sleep_stops_clock",
        [PP_WARN_POWER_DRAW] = "power_draw",
        [PP_WARN_TARGET_HALTED] = "target_halted",
        [PP_WARN_TARGET_LOST] = "target_lost",
        [PP_WARN_CLONE] = "clone",
        [PP_WARN_UNKNOWN_CHIP] = "unknown_chip",
        [PP_WARN_SWO_GARBLED] = "swo_garbled",
        [PP_WARN_SWO_UNAVAILABLE] = "swo_unavailable",
        [PP_WARN_PROBE_LOSS] = "probe_loss",
        [PP_WARN_HOST_LOSS] = "host_loss",
        [PP_WARN_ELF_UNCHECKED] = "elf_unchecked",
        [PP_WARN_NO_DEBUG_INFO] = "no_debug_info",
        [PP_WARN_NO_SAMPLES] = "no_samples",
        [PP_WARN_UNKNOWN_PCS] = "unknown_pcs",
        [PP_WARN_CLEANED_UP] = "cleaned_up",
        [PP_WARN_NO_JOURNAL] = "no_journal",
        [PP_WARN_PROBE] = "probe",
        [PP_WARN_CLOCK_DIFFERS] = "clock_differs",
        [PP_WARN_RATE] = "rate",
        [PP_WARN_SETTINGS_CHANGED] = "settings_changed",
        [PP_WARN_RUN_FAILED] = "run_failed",
        [PP_WARN_RECORDING_DAMAGED] = "recording_damaged",
        [PP_WARN_TRACE_SOURCES] = "trace_sources",
        [PP_WARN_COUNTERS_CHANGED] = "counters_changed",
        [PP_WARN_NOT_COUNTED] = "not_counted",
        [PP_WARN_COUNT_BOUNDS] = "count_bounds",
        [PP_WARN_COUNT_ZERO] = "count_zero",
        [PP_WARN_COUNTERS_ONLY] = "counters_only",
        [PP_WARN_SECURE_HIDDEN] = "secure_hidden",
        [PP_WARN_CORE_LEFT_OUT] = "core_left_out",
        [PP_WARN_ROUGH_GATE] = "rough_gate",
        [PP_WARN_LINES_SKIPPED] = "lines_skipped",
        [PP_WARN_EXPORT_HIDES] = "export_hides",
        [PP_WARN_SILENCES] = "silences",
        [PP_WARN_LINE_ERRORS] = "line_errors",
        [PP_WARN_EXPERIMENTAL] = "experimental",
        [PP_WARN_SLEEP_UNSEEN] = "sleep_unseen",
        [PP_WARN_NO_EXCEPTIONS] = "no_exceptions",
        [PP_WARN_EXCEPTIONS_LOST] = "exceptions_lost",
        [PP_WARN_LINK_FULL] = "link_full",
        [PP_WARN_SAMPLES_GAVE_WAY] = "samples_gave_way",
        [PP_WARN_CONTEXT] = "context",
        [PP_WARN_NO_ITM_PORT] = "no_itm_port",
        [PP_WARN_BAUD_DIFFERS] = "baud_differs",
        [PP_WARN_UNPAIRED] = "unpaired",
        [PP_WARN_UNKNOWN_UNITS] = "unknown_units",
        [PP_WARN_EVENTS_IGNORED] = "events_ignored",
        [PP_WARN_MANY_NAMES] = "many_names",
        [PP_WARN_NO_TASKS] = "no_tasks",
        [PP_WARN_TASKS_POLLED] = "tasks_polled",
        [PP_WARN_TASKS_UNNAMED] = "tasks_unnamed",
        [PP_WARN_TASK_CORRUPT] = "task_corrupt",
        [PP_WARN_SWITCHES_LOST] = "switches_lost",
        [PP_WARN_NO_VARIABLE] = "no_variable",
        [PP_WARN_VARIABLES_POLLED] = "variables_polled",
        [PP_WARN_ACCESSES_LOST] = "accesses_lost",
        [PP_WARN_CACHE_BYPASSED] = "cache_bypassed",
        [PP_WARN_TASK_WITH_INTERRUPTS] = "task_with_interrupts",
        [PP_WARN_NO_STACKS] = "no_stacks",
        [PP_WARN_STACKS_INCOMPLETE] = "stacks_incomplete",
        [PP_WARN_CORE_STOPPED] = "core_stopped",
        [PP_WARN_NO_BRANCHES] = "no_branches",
    };
    return code < PP_WARN_END && names[code] ? names[code] : "other";
}
