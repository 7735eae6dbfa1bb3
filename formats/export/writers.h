/* writers.h: one function for each format, for the table in formats.c, and what they share. */
#pragma once
#include "base/os/path.h"
#include "formats/export.h"

bool pp_export_text(const struct pp_summary *summary, struct pp_buffer *out, pp_error *err);
bool pp_export_json(const struct pp_summary *summary, struct pp_buffer *out, pp_error *err);
bool pp_export_html(struct pp_export *export, pp_error *err);

bool pp_export_callgrind(struct pp_export *export, pp_error *err);
bool pp_export_chrome(struct pp_export *export, pp_error *err);
bool pp_export_csv(struct pp_export *export, pp_error *err);
bool pp_export_events(struct pp_export *export, pp_error *err);
bool pp_export_folded(struct pp_export *export, pp_error *err);
bool pp_export_gmon(struct pp_export *export, pp_error *err);
bool pp_export_ld(struct pp_export *export, pp_error *err);
bool pp_export_markdown(struct pp_export *export, pp_error *err);
bool pp_export_perf(struct pp_export *export, pp_error *err);
bool pp_export_pprof(struct pp_export *export, pp_error *err);
bool pp_export_vcd(struct pp_export *export, pp_error *err);

/* Each fails, saying what to record or to give, unless the input has: samples; some in functions; an ELF. */
bool pp_export_check_samples(const struct pp_export *export, const char *format, pp_error *err);
bool pp_export_check_functions(const struct pp_export *export, const char *format, pp_error *err);
bool pp_export_check_elf(const struct pp_export *export, const char *format, pp_error *err);

struct pp_export_path {
    char text[PP_PATH_SIZE];
};

/* From the root, so that the export can be opened from any folder. */
struct pp_export_path pp_export_elf_path(const struct pp_export *export, size_t index, bool printable);

/* The usual time between a core's samples; 0 if unknown. */
uint64_t pp_export_interval_ns(const struct pp_summary *core);
