#include "formats/import/inflater.h"

#include "base/array.h"

void pp_inflater_begin(struct pp_inflater *inflater, zip_file_t *member, uint32_t crc)
{
    inflater->member = member;
    inflater->crc = crc;
    isal_inflate_init(&inflater->state);
    inflater->state.crc_flag = ISAL_GZIP_NO_HDR;
}

const char *pp_inflater_read(struct pp_inflater *inflater, void *data, size_t size, size_t *got)
{
    struct inflate_state *state = &inflater->state;
    state->next_out = data;
    state->avail_out = (uint32_t)PP_MIN(size, UINT32_MAX);
    for (*got = 0; *got == 0 && state->block_state != ISAL_BLOCK_FINISH;) {
        if (state->avail_in == 0) {
            zip_int64_t count = zip_fread(inflater->member, inflater->packed, sizeof inflater->packed);
            if (count < 0)
                return zip_file_strerror(inflater->member);
            state->next_in = inflater->packed;
            state->avail_in = (uint32_t)count;
        }
        uint32_t offered = state->avail_in;
        if (isal_inflate(state) != ISAL_DECOMP_OK)
            return "its packed data is invalid";
        *got = (size_t)(state->next_out - (uint8_t *)data);
        if (*got == 0 && state->avail_in == offered && state->block_state != ISAL_BLOCK_FINISH)
            return "its packed data is cut short";
    }
    return *got == 0 && state->crc != inflater->crc ? "CRC error" : NULL;
}
