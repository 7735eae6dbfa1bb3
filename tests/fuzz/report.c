#include "tests/fuzz/report.h"

#include <string.h>

#include "base/event_list.h"
#include "profile/profile.h"

enum {
    MOST_REPORT_BYTES = 1 << 20, /* Some exports have a line for each of an event's 65,535 samples. */
};

struct reading {
    struct input_file file;
    struct pp_input_options options;
    struct pp_symbols *symbols;
    struct pp_profile *profile;
    uint64_t end_ns;
    size_t written;
};

static void take_batch(void *context, const struct pp_batch *batch)
{
    struct reading *reading = context;
    REQUIRE(batch->end_ns >= reading->end_ns);
    reading->end_ns = batch->end_ns;
    for (size_t i = 0; i < batch->count; i++)
        if (pp_event_has_text(&batch->events[i]))
            require_printable(pp_event_text(batch, &batch->events[i]));
    pp_profile_add(reading->profile, batch);
}

static bool replay(void *context, const struct pp_summary *summary, struct pp_replay_sink sink, pp_error *err)
{
    struct reading *reading = context;
    struct pp_replay *again = pp_replay_new(summary, reading->symbols, (struct pp_time_range){0}, sink);
    REQUIRE(
        pp_input_read(reading->file.path, &reading->options, reading->symbols, pp_replay_input(again), err));
    return pp_replay_finish(again, err);
}

static bool put_text(void *context, const struct pp_buffer *piece, pp_error *err)
{
    (void)context;
    (void)err;
    REQUIRE(!memchr(pp_buffer_text(piece), '\033', piece->size));
    return true;
}

static bool put_some(void *context, const struct pp_buffer *piece, pp_error *err)
{
    struct reading *reading = context;
    reading->written += piece->size;
    return reading->written < MOST_REPORT_BYTES || pp_fail(err, PP_E_IO, "the disk is full");
}

static void write_reports(struct reading *reading, const struct pp_export_format *other)
{
    pp_error err = {0};
    pp_profile_finish(reading->profile);
    struct pp_summary *summary =
        pp_profile_summarise(reading->profile, &(struct pp_summary_options){0}, &err);
    REQUIRE(summary);
    const struct pp_export common = {
        .summary = summary, .symbols = reading->symbols, .title = "input", .input = {replay, reading}};
    struct pp_export export = common;
    export.output.put = put_text;
    REQUIRE(pp_export_run(&export, pp_export_format(0), &err));
    export = common;
    export.output = (struct pp_export_output){put_some, reading};
    explained(!other || pp_export_run(&export, other, &err), &err);
    pp_summary_free(summary);
}

bool report_on(struct bytes contents, struct pp_input_options options, const struct pp_export_format *other)
{
    struct reading reading = {
        .file = open_input_file(contents), .options = options, .symbols = pp_symbols_new()};
    reading.profile = pp_profile_new(reading.symbols);
    pp_error err = {0};
    bool ok = explained(pp_input_read(reading.file.path, &options, reading.symbols,
                                      (struct pp_sink){take_batch, &reading}, &err),
                        &err);
    if (ok)
        write_reports(&reading, other);
    pp_profile_free(reading.profile);
    pp_symbols_free(reading.symbols);
    close_input_file(reading.file);
    return ok;
}
