/* warning.h: the reasons to doubt a profile. Recordings store the numbers and scripts match the names. */
#pragma once
#include <stdbool.h>

enum pp_warning {
    PP_WARN_ELF_MISMATCH = 1,
    PP_WARN_SWO_SILENT = 2,
    PP_WARN_OVERFLOW = 3,
    PP_WARN_DAMAGED = 4,
    PP_WARN_ALIASING = 5,
    PP_WARN_TARGET_RESET = 6,
    PP_WARN_CLOCK_CHANGED = 7,
    PP_WARN_TRUNCATED = 8,
    PP_WARN_ALIASING_UNCHECKED = 9,
    PP_WARN_SLEEP_STOPS_CLOCK = 10,
    PP_WARN_POWER_DRAW = 11,
    PP_WARN_TARGET_HALTED = 12,
    PP_WARN_TARGET_LOST = 13,
    PP_WARN_CLONE = 14,
    PP_WARN_UNKNOWN_CHIP = 15,
    PP_WARN_SWO_GARBLED = 16,
    PP_WARN_SWO_UNAVAILABLE = 17,
    PP_WARN_PROBE_LOSS = 18,
    PP_WARN_HOST_LOSS = 19,
    PP_WARN_ELF_UNCHECKED = 20,
    PP_WARN_NO_DEBUG_INFO = 21,
    PP_WARN_NO_SAMPLES = 22,
    PP_WARN_UNKNOWN_PCS = 23,
    PP_WARN_CLEANED_UP = 24,
    PP_WARN_NO_JOURNAL = 25,
    PP_WARN_PROBE = 26,
    PP_WARN_CLOCK_DIFFERS = 27,
    PP_WARN_RATE = 28,
    PP_WARN_SETTINGS_CHANGED = 29,
    PP_WARN_RUN_FAILED = 30,
    PP_WARN_RECORDING_DAMAGED = 31,
    PP_WARN_TRACE_SOURCES = 32,
    PP_WARN_COUNTERS_CHANGED = 33,
    PP_WARN_NOT_COUNTED = 34,
    PP_WARN_COUNT_BOUNDS = 35,
    PP_WARN_COUNT_ZERO = 36,
    PP_WARN_COUNTERS_ONLY = 37,
    PP_WARN_SECURE_HIDDEN = 38,
    PP_WARN_CORE_LEFT_OUT = 39,
    PP_WARN_ROUGH_GATE = 40,
    PP_WARN_LINES_SKIPPED = 41,
    PP_WARN_EXPORT_HIDES = 42,
    PP_WARN_SILENCES = 43,
    PP_WARN_LINE_ERRORS = 44,
    PP_WARN_EXPERIMENTAL = 46,
    PP_WARN_SLEEP_UNSEEN = 47,
    PP_WARN_NO_EXCEPTIONS = 48,
    PP_WARN_EXCEPTIONS_LOST = 49,
    PP_WARN_LINK_FULL = 50,
    PP_WARN_SAMPLES_GAVE_WAY = 51,
    PP_WARN_CONTEXT = 52,
    PP_WARN_NO_ITM_PORT = 53,
    PP_WARN_UNPAIRED = 60,
    PP_WARN_UNKNOWN_UNITS = 61,
    PP_WARN_EVENTS_IGNORED = 62,
    PP_WARN_MANY_NAMES = 63,
    PP_WARN_END
};

/* Whether it only informs, and gives no reason to doubt the numbers or to act. */
bool pp_warning_is_note(unsigned code);

/* "elf_mismatch" and so on; "other" for a number from a later release. */
const char *pp_warning_name(unsigned code);
