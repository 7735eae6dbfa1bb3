#include "tests/fuzz/peer.h"

#include <string.h>

#include "base/array.h"
#include "base/os/clock.h"
#include "probe/jtag.h"
#include "probe/snapshot.h"

#define CPUID UINT32_C(0xE000ED00)
#define PCSR UINT32_C(0xE000101C)

enum {
    KIND_BITS = 3,
    FOR_EVER = 31,
    MOST_REPLIES = 100000, /* More means that a driver never gives up. */
    RAM = 0x20000000,
};

static struct {
    struct bytes input;
    struct fault {
        unsigned sound_replies, kind, repeats;
        size_t offset;
        struct bytes data;
    } fault;
    bool has_fault, halted;
    unsigned replies;
    uint64_t now_ns;
} peer;

/* The linker gives the product these in place of its own. */
uint64_t modelled_now_ns(void) __asm__("__wrap_pp_now_ns");
void modelled_sleep(uint64_t ns) __asm__("__wrap_pp_sleep_ns");

uint64_t modelled_now_ns(void)
{
    return peer.now_ns += PP_US;
}

void modelled_sleep(uint64_t ns)
{
    peer.now_ns += ns;
}

static void take_fault(void)
{
    peer.has_fault = peer.input.size > 0;
    peer.fault.sound_replies = take_number(&peer.input, 1);
    unsigned code = take_number(&peer.input, 1);
    peer.fault.kind = code % (1 << KIND_BITS);
    peer.fault.repeats = code >> KIND_BITS;
    peer.fault.offset = take_number(&peer.input, 1);
    peer.fault.data = take_bytes(&peer.input, take_number(&peer.input, 1));
}

unsigned peer_begin(struct bytes input)
{
    unsigned model = take_number(&input, 1);
    memset(&peer, 0, sizeof peer);
    peer.input = input;
    peer.now_ns = PP_SECOND;
    take_fault();
    return model;
}

static void splice(struct pp_buffer *reply, size_t at, size_t removed, struct bytes added)
{
    struct bytes rest = bytes_of(reply), start = take_bytes(&rest, at);
    take_bytes(&rest, removed);
    struct pp_buffer spliced = {0};
    pp_buffer_append(&spliced, start.at, start.size);
    pp_buffer_append(&spliced, added.at, added.size);
    pp_buffer_append(&spliced, rest.at, rest.size);
    pp_buffer_free(reply);
    *reply = spliced;
}

bool peer_spoil(struct pp_buffer *reply)
{
    REQUIRE(++peer.replies < MOST_REPLIES);
    peer.now_ns += 100 * PP_US;
    if (!peer.has_fault || (peer.fault.sound_replies && peer.fault.sound_replies--))
        return true;
    struct fault fault = peer.fault;
    if (fault.repeats != FOR_EVER && peer.fault.repeats-- == 0)
        take_fault();
    if (fault.kind == FAULT_OVERWRITE_FROM_END)
        fault.offset = reply->size - PP_MIN(fault.offset, reply->size);
    if (fault.kind == FAULT_REPLACE || fault.kind == FAULT_SILENCE)
        fault.offset = 0;
    if (fault.kind == FAULT_CUT || fault.kind == FAULT_SILENCE)
        fault.data.size = 0;
    bool overwrites = fault.kind == FAULT_OVERWRITE || fault.kind == FAULT_OVERWRITE_FROM_END;
    splice(reply, fault.offset,
           fault.kind == FAULT_INSERT ? 0
           : overwrites               ? fault.data.size
                                      : SIZE_MAX,
           fault.data);
    return fault.kind != FAULT_GONE;
}

void add_peer_seeds(struct seeds seeds, unsigned models, unsigned sound_replies, const char *data)
{
    for (unsigned model = 0; model < models; model++) {
        struct pp_buffer seed = {0};
        pp_buffer_append(
            &seed,
            (uint8_t[]){(uint8_t)model, (uint8_t)sound_replies, FAULT_INSERT, 0, (uint8_t)strlen(data)}, 5);
        pp_buffer_printf(&seed, "%s", data);
        add_seed(seeds, &seed);
    }
}

uint32_t chip_read(uint32_t address)
{
    if (address == PP_DHCSR)
        return peer.halted ? PP_DHCSR_HALTED | PP_DHCSR_READY | PP_DHCSR_HALT | PP_DHCSR_DEBUGEN
                           : PP_DHCSR_READY;
    return address == CPUID ? 0x412FC231 : address == PP_DFSR ? 0 : RAM + 0x100;
}

void chip_write(uint32_t address, uint32_t value)
{
    if (address == PP_DHCSR)
        peer.halted = value & PP_DHCSR_HALT;
}

#define TRY(call) (failure = (pp_error){0}, explained(call, &failure))

static bool use_memory(struct pp_probe *probe)
{
    const struct pp_probe_ops *ops = probe->ops;
    static struct pp_snapshot snapshot;
    const struct pp_snapshot_plan plan = {
        .registers = 0x5E080, .ranges = {{RAM, RAM + 0x140}}, .range_count = 1, .most_bytes = 64};
    uint32_t word = 0, block[20], listed[3], repeated[40];
    pp_error failure;
    bool ok = TRY(pp_probe_read_word(probe, CPUID, &word, &failure));
    TRY(!ops->tune_wire || ops->tune_wire(probe, 72000000, &failure));
    TRY(ops->read(probe, RAM + 0x3F0, block, PP_COUNT(block), &failure));
    TRY(ops->read_list(probe, (uint32_t[]){CPUID, RAM, PP_DFSR}, listed, PP_COUNT(listed), &failure));
    TRY(ops->read_repeated(probe, PCSR, repeated, PP_COUNT(repeated), &failure));
    for (unsigned size = 1; size <= 4; size *= 2)
        TRY(ops->write(probe, RAM, 1, size, &failure));
    TRY(!ops->snapshot || ops->snapshot(probe, &plan, &snapshot, &failure));
    TRY(!ops->use_cache || ops->use_cache(probe, &failure));
    TRY(!ops->reconnect || ops->reconnect(probe, &failure));
    for (uint32_t upper = 0; ops->select_port && upper < 2; upper++)
        TRY(ops->select_port(probe, (struct pp_access_port){0, 1, upper}, &failure));
    return ok && word == chip_read(CPUID);
}

static void use_swo(struct pp_probe *probe)
{
    uint32_t baud = probe->info.swo_usual_baud;
    pp_error failure;
    if (!baud || !TRY(probe->ops->swo_start(probe, &baud, 36, &failure)))
        return;
    REQUIRE(baud > 0);
    struct pp_buffer bytes = {0};
    TRY(probe->ops->wait(probe, 2 * PP_MS, &failure));
    TRY(pp_probe_read_word(probe, PCSR, &(uint32_t){0}, &failure));
    TRY(probe->ops->swo_read(probe, &bytes, &(bool){false}, &failure));
    TRY(probe->ops->swo_stop(probe, &failure));
    pp_buffer_free(&bytes);
}

bool use_probe(struct pp_probe *probe, const pp_error *err)
{
    if (!explained(probe, err))
        return false;
    require_printable(probe->info.name);
    require_printable(probe->info.advice);
    require_printable(probe->info.swo_obstacle);
    struct pp_jtag_scan scans[] = {{PP_JTAG_RESET, 0, {0}}, {PP_JTAG_IR, 5, {1}}, {PP_JTAG_DR, 192, {0}}};
    pp_error failure;
    bool ok =
        probe->ops->read ? use_memory(probe) : TRY(pp_jtag_run(probe, scans, PP_COUNT(scans), &failure));
    if (probe->ops->read)
        use_swo(probe);
    pp_probe_close(probe);
    return ok;
}
