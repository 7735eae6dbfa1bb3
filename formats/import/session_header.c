#include "formats/import/session_header.h"

#include <stdio.h>
#include <string.h>

#include "base/text.h"

struct reading {
    struct pp_session_header *header;
    struct pp_channels *channels;
    uint32_t sample_hz;
};

static bool take_key(void *context, const char *section, const char *key, const char *value, pp_error *err)
{
    struct reading *reading = context;
    struct pp_session_header *header = reading->header;
    uint32_t probe = 0;
    bool ok = true;
    if (strcmp(section, "device 1") != 0 && strcmp(section, "header") != 0)
        return true;
    if (strcmp(key, "samplerate") == 0)
        pp_slice_hz((struct pp_slice){value, strlen(value)}, &reading->sample_hz); /* Else --sample-rate. */
    else if (strcmp(key, "unitsize") == 0)
        ok = pp_parse_u32(value, &header->unit_bytes);
    else if (strcmp(key, "device mode") == 0)
        ok = pp_parse_u32(value, &header->device_mode);
    else if (strcmp(key, "capturefile") == 0)
        snprintf(header->data_name, sizeof header->data_name, "%s", value);
    else if (strncmp(key, "probe", 5) == 0 && pp_parse_u32(key + 5, &probe) && probe >= header->first_probe)
        pp_channels_declare(reading->channels, (struct pp_slice){value, strlen(value)},
                            probe - header->first_probe);
    return ok || pp_fail(err, PP_E_FORMAT, "%s is '%s', not a number", key, value);
}

bool pp_session_header_read(const struct pp_input *input, struct pp_archive *archive, const char *member,
                            struct pp_channels *channels, struct pp_session_header *header, pp_error *err)
{
    struct reading reading = {header, channels, 0};
    return pp_archive_read_ini(archive, member, take_key, &reading, err) &&
           pp_channels_begin(channels, err) &&
           pp_channels_set_rate(
               channels, input->options->sample_hz ? input->options->sample_hz : reading.sample_hz, err);
}
