#include "tests/targets/k3/k3_probe.h"

enum {
    CONTROL = 0x00,
    ADDRESS = 0x04,
    UPPER_ADDRESS = 0x08,
    DATA = 0x0C,
    NON_SECURE_WORDS = 0x30000002,
    GROUP_ENABLE = 0x9F0,
};

static bool access_word(struct pp_probe *probe, uint32_t address, bool read, uint32_t *word, pp_error *err)
{
    struct k3_probe *self = (struct k3_probe *)probe;
    struct pp_access_port port = probe->info.port;
    if (++self->accesses >= self->dead_from && self->dead_from)
        return pp_fail(err, PP_E_PROBE, "the probe is gone");
    k3_pass(self->rig, self->latency_ns);
    assert_int_not_equal(address, self->forbidden);
    if (port.number == AXI) {
        k3_ap(self->rig, AXI, CONTROL, false, NON_SECURE_WORDS);
        k3_ap(self->rig, AXI, UPPER_ADDRESS, false, port.upper_address);
    }
    k3_ap(self->rig, port.number, ADDRESS, false, address);
    bool is_group = address % 0x1000 == GROUP_ENABLE;
    uint32_t data = read ? 0 : *word;
    if (is_group && !read && self->narrow_group)
        data = (data & 0xFF) | (k3_read(self->rig, address) & ~0xFFU);
    self->group_writes += is_group && !read;
    data = k3_ap(self->rig, port.number, DATA, read, data);
    if (read)
        *word = is_group ? (self->narrow_group ? data & 0xFF : data) | self->group_extra : data;
    return !k3_faulted(self->rig) || pp_fail(err, PP_E_TARGET, "a bus fault");
}

static bool read_words(struct pp_probe *probe, uint32_t address, uint32_t *words, size_t count, pp_error *err)
{
    for (uint32_t i = 0; i < count; i++)
        if (!access_word(probe, address + 4 * i, true, &words[i], err))
            return false;
    return true;
}

static bool read_list(struct pp_probe *probe, const uint32_t *addresses, uint32_t *words, size_t count,
                      pp_error *err)
{
    ((struct k3_probe *)probe)->list_reads++;
    for (size_t i = 0; i < count; i++)
        if (!access_word(probe, addresses[i], true, &words[i], err))
            return false;
    return true;
}

static bool write_word(struct pp_probe *probe, uint32_t address, uint32_t value, unsigned size, pp_error *err)
{
    assert_int_equal(size, 4);
    return access_word(probe, address, false, &value, err);
}

static bool wait_for(struct pp_probe *probe, uint64_t ns, pp_error *err)
{
    (void)err;
    k3_pass(((struct k3_probe *)probe)->rig, ns);
    return true;
}

static uint64_t now_ns(struct pp_probe *probe)
{
    return sim_board_now_ns(((struct k3_probe *)probe)->rig->board);
}

static bool select_port(struct pp_probe *probe, struct pp_access_port port, pp_error *err)
{
    (void)err;
    probe->info.port = port;
    return true;
}

static bool tune_wire(struct pp_probe *probe, uint32_t core_hz, pp_error *err)
{
    (void)err;
    probe->info.wire_hz = core_hz / 6;
    return true;
}

void k3_probe_init(struct k3_probe *probe, struct k3_rig *rig)
{
    static const struct pp_probe_ops operations = {
        .read = read_words,
        .read_list = read_list,
        .write = write_word,
        .wait = wait_for,
        .now_ns = now_ns,
        .select_port = select_port,
        .tune_wire = tune_wire,
    };
    *probe = (struct k3_probe){.probe = {.ops = &operations, .info = {.name = "pins", .identity = "pins"}},
                               .rig = rig};
}
