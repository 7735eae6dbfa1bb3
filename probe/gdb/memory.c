#include "probe/gdb/memory.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "base/bytes.h"
#include "probe/cortex_m.h"
#include "probe/probe.h"
#include "protocols/gdb_remote.h"

static bool refuse(const char *access, uint32_t address, const char *reply, pp_error *err)
{
    return pp_fail(err, PP_E_TARGET, "the GDB server answered a %s 0x%08" PRIx32 " with '%.40s'", access,
                   address, reply);
}

static bool request(struct pp_gdb_memory *memory, uint32_t address, size_t size, pp_error *err)
{
    char payload[32];
    snprintf(payload, sizeof payload, "m%" PRIx32 ",%zx", address, size);
    return pp_gdb_send(&memory->link, payload, err);
}

/* After a refusal, the replies that are under way are still collected. */
static bool fetch_words(struct pp_gdb_memory *memory, const uint32_t *addresses, uint32_t *words,
                        size_t count, pp_error *err)
{
    bool ok = true;
    for (size_t sent = 0, done = 0; done < (ok ? count : sent); done++) {
        for (; ok && sent < PP_MIN(count, done + memory->most_in_flight); sent++)
            if (!request(memory, addresses[sent], 4, err))
                return false;
        const char *reply = pp_gdb_receive(&memory->link, err);
        if (!reply)
            return false;
        uint8_t bytes[4];
        if (pp_gdb_read_hex(reply, bytes, sizeof bytes) == sizeof bytes)
            words[done] = pp_get_le32(bytes);
        else if (ok)
            ok = refuse("read of", addresses[done], reply, err);
    }
    return ok;
}

static bool fetch_word(struct pp_gdb_memory *memory, uint32_t address, uint32_t *word, pp_error *err)
{
    return fetch_words(memory, &address, word, 1, err);
}

static bool check_zeros_are_real(struct pp_gdb_memory *memory, pp_error *err)
{
    uint32_t cpuid = 0;
    return fetch_word(memory, PP_CPUID, &cpuid, err) &&
           (cpuid || pp_fail(err, PP_E_TARGET, "the GDB server gives zeros for reads that fail"));
}

/* A 0 is believed if it comes twice, with a good read in between. */
bool pp_gdb_read_list(struct pp_gdb_memory *memory, const uint32_t *addresses, uint32_t *words, size_t count,
                      pp_error *err)
{
    if (!fetch_words(memory, addresses, words, count, err))
        return false;
    bool checked = false;
    for (size_t i = 0; i < count; i++) {
        if (words[i])
            continue;
        if ((!checked && !check_zeros_are_real(memory, err)) ||
            !fetch_word(memory, addresses[i], &words[i], err))
            return false;
        checked = true;
    }
    return true;
}

/* Returns the number of words that came, which a server may limit as it likes; 0 on failure. */
static size_t fetch_piece(struct pp_gdb_memory *memory, uint32_t address, uint32_t *words, size_t count,
                          bool *all_zero, pp_error *err)
{
    uint8_t bytes[4 * PP_PROBE_MOST_WORDS];
    size_t size = PP_MIN(PP_MIN(4 * count, sizeof bytes), memory->most_bytes);
    const char *reply = request(memory, address, size, err) ? pp_gdb_receive(&memory->link, err) : NULL;
    count = reply ? pp_gdb_read_hex(reply, bytes, size) / 4 : 0;
    if (reply && !count)
        refuse("read of", address, reply, err);
    *all_zero = true;
    for (size_t i = 0; i < count; i++) {
        words[i] = pp_get_le32(bytes + 4 * i);
        *all_zero &= !words[i];
    }
    return count;
}

bool pp_gdb_read_block(struct pp_gdb_memory *memory, uint32_t address, uint32_t *words, size_t count,
                       pp_error *err)
{
    while (count) {
        bool all_zero;
        size_t got = fetch_piece(memory, address, words, count, &all_zero, err);
        if (got && all_zero)
            got = check_zeros_are_real(memory, err) ? fetch_piece(memory, address, words, got, &all_zero, err)
                                                    : 0;
        if (!got)
            return false;
        address += (uint32_t)(4 * got);
        words += got;
        count -= got;
    }
    return true;
}

bool pp_gdb_write(struct pp_gdb_memory *memory, uint32_t address, uint32_t value, unsigned size,
                  pp_error *err)
{
    uint8_t bytes[4];
    pp_put_le32(bytes, value);
    struct pp_buffer digits = {0};
    pp_gdb_append_hex(&digits, bytes, size);
    if (digits.out_of_memory)
        return pp_fail_memory(err);
    const char *reply = pp_gdb_ask(&memory->link, err, "M%" PRIx32 ",%x:%s", address, size, digits.data);
    pp_buffer_free(&digits);
    return reply && (strcmp(reply, "OK") == 0 || refuse("write to", address, reply, err));
}
