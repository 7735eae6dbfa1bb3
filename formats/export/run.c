/* run.c: joins a writer to its input and its output. */
#include "formats/export.h"

enum {
    PIECE_BYTES = 64 * 1024
};

static void send_on(struct pp_export *export)
{
    if (!export->failure.code && export->out.out_of_memory)
        pp_fail_memory(&export->failure);
    if (!export->failure.code)
        export->output.put(export->output.context, &export->out, &export->failure);
    pp_buffer_clear(&export->out);
}

void pp_export_drain(struct pp_export *export)
{
    if (export->out.size >= PIECE_BYTES)
        send_on(export);
}

static bool is_well(const struct pp_export *export, pp_error *err)
{
    return !export->failure.code || pp_pass_on(err, &export->failure);
}

bool pp_export_replay(struct pp_export *export, struct pp_replay_sink sink, pp_error *err)
{
    return is_well(export, err) && export->input.replay(export->input.context, export->summary, sink, err) &&
           is_well(export, err);
}

bool pp_export_run(struct pp_export *export, const struct pp_export_format *format, pp_error *err)
{
    bool ok =
        format->stream ? format->stream(export, err) : format->write(export->summary, &export->out, err);
    if (ok)
        send_on(export);
    pp_buffer_free(&export->out);
    return ok && is_well(export, err);
}
