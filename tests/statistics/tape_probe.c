#include "tests/statistics/tape_probe.h"

#include <stdlib.h>

#include "base/os/clock.h"
#include "base/random.h"
#include "probe/snapshot.h"

enum {
    WIRE_HZ = 1000000,
    SWO_BAUD = 2000000,
    SWO_BUFFER_BYTES = 4096,
    COMMANDS_PER_FRAME_WAIT = 5,
};

struct tape_probe {
    struct pp_probe probe;
    struct sim_board *board;
    uint64_t random;
    uint64_t frame_phase_ns; /* Of the host's millisecond. */
    bool capturing, overran;
    uint64_t next_fetch_ns;
    struct pp_buffer trace;
};

static struct tape_probe *self_of(struct pp_probe *probe)
{
    return (struct tape_probe *)probe;
}

static uint64_t now_ns(struct pp_probe *probe)
{
    return sim_board_now_ns(self_of(probe)->board);
}

static void pass_us(struct tape_probe *self, uint64_t least_us, uint64_t most_us)
{
    uint64_t ns = pp_random_between(&self->random, least_us * PP_US, most_us * PP_US);
    sim_board_advance(self->board, now_ns(&self->probe) + ns);
}

static uint64_t next_frame_ns(struct tape_probe *self)
{
    uint64_t now = now_ns(&self->probe);
    return now + PP_MS - (now + self->frame_phase_ns) % PP_MS;
}

static void send_command(struct tape_probe *self)
{
    if (pp_random(&self->random) % COMMANDS_PER_FRAME_WAIT == 0) {
        sim_board_advance(self->board, next_frame_ns(self));
        pass_us(self, 125, 135);
    } else {
        pass_us(self, 125, 200);
    }
}

static void take_reply(struct tape_probe *self)
{
    pass_us(self, 125, 200);
}

static void round_trip(struct tape_probe *self)
{
    send_command(self);
    take_reply(self);
}

/* OpenOCD's millisecond timer asks how many bytes wait, and then fetches them. */
static void run_timer(struct tape_probe *self)
{
    if (!self->capturing || now_ns(&self->probe) < self->next_fetch_ns)
        return;
    uint8_t bytes[SWO_BUFFER_BYTES];
    round_trip(self);
    size_t size = sim_board_swo_read(self->board, bytes, sizeof bytes);
    if (size) {
        round_trip(self);
        pp_buffer_append(&self->trace, bytes, size);
    }
    self->overran |= size == sizeof bytes;
    self->next_fetch_ns = next_frame_ns(self);
}

/* The data carries no status, so another command asks for it. */
static bool end_access(struct tape_probe *self, bool answered, pp_error *err)
{
    take_reply(self);
    round_trip(self);
    return answered || pp_fail(err, PP_E_TARGET, "the virtual board refused an access");
}

static bool read_one(struct tape_probe *self, uint32_t address, uint32_t *word, pp_error *err)
{
    send_command(self);
    return end_access(self, sim_board_read(self->board, address, word, 1), err);
}

static bool read_words(struct pp_probe *probe, uint32_t address, uint32_t *words, size_t count, pp_error *err)
{
    struct tape_probe *self = self_of(probe);
    run_timer(self);
    send_command(self);
    return end_access(self, sim_board_read(self->board, address, words, count), err);
}

static bool read_list(struct pp_probe *probe, const uint32_t *addresses, uint32_t *words, size_t count,
                      pp_error *err)
{
    run_timer(self_of(probe));
    for (size_t i = 0; i < count; i++) {
        if (!read_one(self_of(probe), addresses[i], &words[i], err))
            return false;
    }
    return true;
}

static bool read_repeated(struct pp_probe *probe, uint32_t address, uint32_t *words, size_t count,
                          pp_error *err)
{
    struct tape_probe *self = self_of(probe);
    if (probe->info.block_reads) {
        run_timer(self);
        send_command(self);
        return end_access(self, sim_board_read_repeated(self->board, address, words, count), err);
    }
    /* Each read is a command, and OpenOCD runs its timers before every command, even in a Tcl loop. */
    for (size_t i = 0; i < count; i++) {
        run_timer(self);
        if (!read_one(self, address, &words[i], err))
            return false;
    }
    return true;
}

static bool write_word(struct pp_probe *probe, uint32_t address, uint32_t value, unsigned size, pp_error *err)
{
    struct tape_probe *self = self_of(probe);
    if (size != 4)
        return pp_fail(err, PP_E_UNSUPPORTED, "the virtual board takes only whole words");
    run_timer(self);
    send_command(self);
    return end_access(self, sim_board_write(self->board, address, value), err);
}

static bool take_snapshot(struct pp_probe *probe, const struct pp_snapshot_plan *plan,
                          struct pp_snapshot *snapshot, pp_error *err)
{
    return pp_snapshot_by_accesses(probe, plan, NULL, snapshot, err);
}

static bool swo_start(struct pp_probe *probe, uint32_t *baud, uint32_t divider, pp_error *err)
{
    struct tape_probe *self = self_of(probe);
    (void)divider;
    round_trip(self);
    self->capturing = sim_board_swo_start(self->board, *baud);
    return self->capturing || pp_fail(err, PP_E_UNSUPPORTED, "the probe has no SWO");
}

static bool swo_stop(struct pp_probe *probe, pp_error *err)
{
    struct tape_probe *self = self_of(probe);
    (void)err;
    round_trip(self);
    sim_board_swo_stop(self->board);
    self->capturing = false;
    return true;
}

static bool swo_read(struct pp_probe *probe, struct pp_buffer *bytes, bool *overran, pp_error *err)
{
    struct tape_probe *self = self_of(probe);
    if (self->trace.size)
        pp_buffer_append(bytes, self->trace.data, self->trace.size);
    pp_buffer_clear(&self->trace);
    *overran |= self->overran;
    self->overran = false;
    return !bytes->out_of_memory || pp_fail_memory(err);
}

/* Half of the waits end on a tick of the host, as those of a coarse timer do. */
static bool wait_for(struct pp_probe *probe, uint64_t ns, pp_error *err)
{
    struct tape_probe *self = self_of(probe);
    (void)err;
    uint64_t end_ns = now_ns(probe) + ns;
    for (run_timer(self); self->capturing && self->next_fetch_ns < end_ns; run_timer(self))
        sim_board_advance(self->board, self->next_fetch_ns);
    sim_board_advance(self->board, end_ns);
    if (pp_random(&self->random) % 2)
        sim_board_advance(self->board, next_frame_ns(self));
    pass_us(self, 20, 60);
    return true;
}

static bool reconnect(struct pp_probe *probe, pp_error *err)
{
    struct tape_probe *self = self_of(probe);
    send_command(self);
    return end_access(self, sim_board_connect(self->board), err);
}

static void close_probe(struct pp_probe *probe)
{
    pp_buffer_free(&self_of(probe)->trace);
    free(probe);
}

struct pp_probe *tape_probe_open(struct sim_board *board, bool block_reads, uint64_t seed)
{
    static const struct pp_probe_ops operations = {
        .close = close_probe,
        .read = read_words,
        .read_list = read_list,
        .read_repeated = read_repeated,
        .write = write_word,
        .snapshot = take_snapshot,
        .swo_start = swo_start,
        .swo_stop = swo_stop,
        .swo_read = swo_read,
        .wait = wait_for,
        .now_ns = now_ns,
        .reconnect = reconnect,
    };
    struct tape_probe *self = calloc(1, sizeof *self);
    if (!self)
        return NULL;
    self->probe.ops = &operations;
    self->probe.info = (struct pp_probe_info){
        .name = "ST-Link on a tape",
        .identity = "tape",
        .wire_hz = WIRE_HZ,
        .block_reads = block_reads,
        .stop_round_trips = PP_STEPWISE_ROUND_TRIPS,
        .swo_usual_baud = SWO_BAUD,
        .swo_buffer_bytes = SWO_BUFFER_BYTES,
    };
    self->board = board;
    self->random = seed;
    self->frame_phase_ns = pp_random(&self->random) % PP_MS;
    sim_board_set_wire_hz(board, WIRE_HZ);
    sim_board_connect(board);
    return &self->probe;
}
