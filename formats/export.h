/* export.h: the forms that a report can take, and what their writers work with. */
#pragma once
#include "base/buffer.h"
#include "profile/replay.h"

struct pp_sources;

struct pp_export_options {
    const char *table;   /* For CSV and Markdown; NULL for the usual. */
    uint32_t ram_budget; /* In bytes; 0 if none was given. */
    bool no_source;      /* Leave the text of source files out. */
};

/* Where a report's bytes go, a piece at a time. */
struct pp_export_output {
    bool (*put)(void *context, const struct pp_buffer *piece, pp_error *err);
    void *context;
};

/* Goes through the run that was summarised, from its start. */
struct pp_export_input {
    bool (*replay)(void *context, const struct pp_summary *summary, struct pp_replay_sink sink,
                   pp_error *err);
    void *context;
};

struct pp_export {
    const struct pp_summary *summary; /* Of the first core, which leads to the others. */
    struct pp_symbols *symbols;
    struct pp_sources *sources; /* May be NULL. */
    const char *title;          /* The name of the input, or of a live run's ELF. */
    struct pp_export_options options;
    struct pp_export_input input;
    struct pp_export_output output;

    struct pp_buffer out; /* A writer appends here, and calls pp_export_drain now and then. */
    pp_error failure;     /* Its code is 0 while all is well. */
};

enum pp_export_need {
    PP_EXPORT_REPLAYS = 1 << 0, /* Only then can it call pp_export_replay. */
    PP_EXPORT_CODE = 1 << 1,    /* The ELF that a recording names is loaded, if it is still there. */
    PP_EXPORT_BINARY = 1 << 2,  /* A terminal is refused. */
};

/* Each has either `write` or `stream`. */
struct pp_export_format {
    const char *name;
    const char *extension; /* What the output's name ends in, after a dot. It may have dots of its own. */
    const char *description;
    /* Appends the report to `out`. */
    bool (*write)(const struct pp_summary *summary, struct pp_buffer *out, pp_error *err);
    bool (*stream)(struct pp_export *export, pp_error *err);
    unsigned needs;              /* Of enum pp_export_need. */
    const char *other_extension; /* May be NULL. */
};

/* NULL past the last. The first is "text". */
const struct pp_export_format *pp_export_format(size_t index);

/* The one with the longest extension that fits, or else "text". `path` may be NULL. */
const struct pp_export_format *pp_export_format_for(const char *path);

/* Refuses options that the format has no use for. */
bool pp_export_check_options(const struct pp_export_format *format, const struct pp_export_options *options,
                             pp_error *err);

/* Writes the whole report to the export's output. */
bool pp_export_run(struct pp_export *export, const struct pp_export_format *format, pp_error *err);

/* Sends `out` on and empties it, once enough has gathered. A failure is kept for pp_export_run to report. */
void pp_export_drain(struct pp_export *export);

/* May be called any number of times. */
bool pp_export_replay(struct pp_export *export, struct pp_replay_sink sink, pp_error *err);
