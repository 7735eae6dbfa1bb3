#include "api/convert.h"

#include "api/firmware.h"
#include "formats/recording.h"

struct conversion {
    struct pp_recorder *recorder;
    struct pp_batch latest; /* Only its times are kept. */
    pp_error failure;
};

static void record(void *context, const struct pp_batch *batch)
{
    struct conversion *conversion = context;
    conversion->latest = *batch;
    if (conversion->failure.code == PP_OK)
        pp_recorder_add(conversion->recorder, batch, &conversion->failure);
}

static bool record_capture(struct conversion *conversion, const char *path, const struct pp_options *options,
                           struct pp_symbols *symbols, struct pp_event_list *regions, pp_error *err)
{
    struct pp_input_options input = pp_options_for_input(options);
    if (!pp_input_read(path, &input, symbols, (struct pp_sink){record, conversion}, err))
        return false;
    struct pp_batch batch =
        pp_event_list_batch(regions, conversion->latest.timing, conversion->latest.end_ns);
    record(conversion, &batch);
    return conversion->failure.code == PP_OK ? pp_recorder_finish(conversion->recorder, err)
                                             : pp_pass_on(err, &conversion->failure);
}

bool pp_convert(const char *capture_path, const char *recording_path, const struct pp_options *options,
                pp_error *err)
{
    if (options->range.from_ns || options->range.to_ns) {
        pp_fail(err, PP_E_ARGUMENT, "a recording is made of the whole capture, with no --from or --to");
        return pp_hint(err, "give them when you report on the recording");
    }
    struct pp_event_list regions = {0};
    struct pp_symbols *symbols =
        pp_firmware_regions(options, &regions, err) ? pp_firmware_load_for(capture_path, options, err) : NULL;
    struct pp_file *file = symbols ? pp_file_create(recording_path, err) : NULL;
    struct conversion conversion = {.recorder = file ? pp_recorder_new(file, symbols, err) : NULL};
    bool ok = conversion.recorder &&
              record_capture(&conversion, capture_path, options, symbols, &regions, err) &&
              pp_file_commit(file, err);
    pp_recorder_free(conversion.recorder);
    pp_file_close(file);
    pp_symbols_free(symbols);
    pp_event_list_free(&regions);
    return ok;
}
