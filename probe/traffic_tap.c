/* traffic_tap.c: logs each operation after its traffic, and decides which reads are concealed. */
#include <inttypes.h>
#include <string.h>

#include "base/array.h"
#include "probe/traffic.h"
#include "protocols/bits.h"

enum {
    MOST_WORDS_IN_A_LINE = 16
};

/* The peripherals and the system space (Armv7-M ARM, B3.1). Anything else may hold code or its constants. */
static bool is_register(uint32_t address)
{
    return (address >= 0x40000000 && address < 0x60000000) || address >= 0xE0000000;
}

static const struct pp_probe_ops *driver(const struct pp_probe *probe)
{
    return probe->traffic->driver_ops;
}

/* A message quotes a reply that it could not read, so a concealed one is cut at its first quote. */
static bool conclude(struct pp_probe *probe, bool ok, const pp_error *cause, pp_error *err)
{
    struct pp_traffic *traffic = probe->traffic;
    if (!ok)
        pp_traffic_note(traffic, "failed: %.*s", (int)strcspn(cause->message, traffic->concealing ? "'" : ""),
                        cause->message);
    traffic->concealing = false;
    return ok || pp_pass_on(err, cause);
}

struct reading {
    const uint32_t *addresses; /* Or NULL, and then: */
    uint32_t address, step;
    size_t count;
};

static uint32_t address_of(const struct reading *reading, size_t index)
{
    return reading->addresses ? reading->addresses[index]
                              : reading->address + (uint32_t)index * reading->step;
}

static void begin_reading(struct pp_probe *probe, const struct reading *reading)
{
    for (size_t i = 0; i < reading->count; i++)
        probe->traffic->concealing |= !is_register(address_of(reading, i));
}

static void note_reading(struct pp_probe *probe, const struct reading *reading, const uint32_t *words)
{
    struct pp_buffer list = {0};
    for (size_t i = 0; i < PP_MIN(reading->count, MOST_WORDS_IN_A_LINE); i++) {
        bool shown = words && is_register(address_of(reading, i));
        if (reading->addresses || i == 0)
            pp_buffer_printf(&list, " @%08" PRIx32, address_of(reading, i));
        if (shown)
            pp_buffer_printf(&list, " %08" PRIx32, words[i]);
    }
    pp_traffic_note(probe->traffic, "read %zu%s:%s", reading->count,
                    reading->addresses || reading->step ? "" : " times", pp_buffer_text(&list));
    pp_buffer_free(&list);
}

static bool read_words(struct pp_probe *probe, uint32_t address, uint32_t *words, size_t count, pp_error *err)
{
    const struct reading reading = {.address = address, .step = 4, .count = count};
    pp_error cause = {0};
    begin_reading(probe, &reading);
    bool ok = driver(probe)->read(probe, address, words, count, &cause);
    note_reading(probe, &reading, ok ? words : NULL);
    return conclude(probe, ok, &cause, err);
}

static bool read_list(struct pp_probe *probe, const uint32_t *addresses, uint32_t *words, size_t count,
                      pp_error *err)
{
    const struct reading reading = {.addresses = addresses, .count = count};
    pp_error cause = {0};
    begin_reading(probe, &reading);
    bool ok = driver(probe)->read_list(probe, addresses, words, count, &cause);
    note_reading(probe, &reading, ok ? words : NULL);
    return conclude(probe, ok, &cause, err);
}

/* Always concealed on the wire: through OpenOCD, an ST-Link's block comes before its status is known. */
static bool read_repeated(struct pp_probe *probe, uint32_t address, uint32_t *words, size_t count,
                          pp_error *err)
{
    pp_error cause = {0};
    probe->traffic->concealing = true;
    bool ok = driver(probe)->read_repeated(probe, address, words, count, &cause);
    note_reading(probe, &(struct reading){.address = address, .count = count}, ok ? words : NULL);
    return conclude(probe, ok, &cause, err);
}

static bool write_value(struct pp_probe *probe, uint32_t address, uint32_t value, unsigned size,
                        pp_error *err)
{
    pp_error cause = {0};
    bool ok = driver(probe)->write(probe, address, value, size, &cause);
    pp_traffic_note(probe->traffic, "write: @%08" PRIx32 " %0*" PRIx32, address, 2 * (int)size, value);
    return conclude(probe, ok, &cause, err);
}

static bool swo_start(struct pp_probe *probe, uint32_t *baud, uint32_t divider, pp_error *err)
{
    pp_error cause = {0};
    uint32_t asked = *baud;
    bool ok = driver(probe)->swo_start(probe, baud, divider, &cause);
    pp_traffic_note(probe->traffic, "start SWO: %" PRIu32 " baud, taken at %" PRIu32, asked, *baud);
    return conclude(probe, ok, &cause, err);
}

static bool swo_read(struct pp_probe *probe, struct pp_buffer *bytes, bool *overran, pp_error *err)
{
    pp_error cause = {0};
    size_t before = bytes->size;
    bool ok = driver(probe)->swo_read(probe, bytes, overran, &cause);
    if (bytes->size > before || *overran)
        pp_traffic_note(probe->traffic, "SWO: %zu bytes%s", bytes->size - before,
                        *overran ? ", and an overrun" : "");
    return conclude(probe, ok, &cause, err);
}

static bool jtag_shift(struct pp_probe *probe, const uint8_t *tms, const uint8_t *tdi, uint8_t *tdo,
                       size_t bits, pp_error *err)
{
    pp_error cause = {0};
    size_t size = pp_bits_bytes(bits);
    bool ok = driver(probe)->jtag_shift(probe, tms, tdi, tdo, bits, &cause);
    pp_traffic_note(probe->traffic, "jtag: %zu clocks", bits);
    pp_traffic_bytes(probe->traffic, "jtag tms >", tms, size, size);
    pp_traffic_bytes(probe->traffic, "jtag tdi >", tdi, size, size);
    pp_traffic_bytes(probe->traffic, "jtag tdo <", tdo, size, ok ? size : 0);
    return conclude(probe, ok, &cause, err);
}

void pp_traffic_tap(struct pp_traffic *traffic, struct pp_probe *probe)
{
    struct pp_probe_ops *ops = &traffic->ops;
    traffic->driver_ops = probe->ops;
    *ops = *probe->ops;
    ops->read = ops->read ? read_words : NULL;
    ops->read_list = ops->read_list ? read_list : NULL;
    ops->read_repeated = ops->read_repeated ? read_repeated : NULL;
    ops->write = ops->write ? write_value : NULL;
    ops->swo_start = ops->swo_start ? swo_start : NULL;
    ops->swo_read = ops->swo_read ? swo_read : NULL;
    ops->jtag_shift = ops->jtag_shift ? jtag_shift : NULL;
    ops->snapshot = NULL;
    probe->traffic = traffic;
    probe->ops = ops;
}
