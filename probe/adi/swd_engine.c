#include "probe/adi/swd_engine.h"

#include "base/os/clock.h"
#include "probe/adi/registers.h"
#include "probe/snapshot.h"
#include "probe/traffic.h"

static struct pp_swd_engine *swd_of(struct pp_engine *engine)
{
    return (struct pp_swd_engine *)engine;
}

enum pp_outcome pp_swd_outcome(enum pp_swd_answer answer)
{
    switch (answer) {
    case PP_SWD_OK:
        return PP_OUTCOME_OK;
    case PP_SWD_WAIT:
        return PP_OUTCOME_WAIT;
    case PP_SWD_FAULT:
        return PP_OUTCOME_FAULT;
    case PP_SWD_BAD_PARITY:
        return PP_OUTCOME_GARBLED;
    default:
        return PP_OUTCOME_SILENT;
    }
}

/* Returns the transfer's place in the queue. */
static size_t queue(struct pp_swd_engine *swd, bool ap, bool read, uint32_t offset, uint32_t value)
{
    swd->queue[swd->count] = (struct pp_swd_transfer){ap, read, (uint8_t)(offset & 0xC), value};
    return swd->count++;
}

static void forget_registers(struct pp_swd_engine *swd)
{
    swd->select.known = swd->csw.known = swd->tar.known = false;
}

/* RDBUFF repeats the last read, which may have been of the firmware. */
static void log_queue(const struct pp_swd_engine *swd, size_t done, enum pp_outcome outcome)
{
    enum {
        MOST_IN_A_LINE = 12
    };
    static const char *const outcomes[] = {
        [PP_OUTCOME_OK] = "OK",           [PP_OUTCOME_WAIT] = "WAIT",        [PP_OUTCOME_FAULT] = "FAULT",
        [PP_OUTCOME_GARBLED] = "garbled", [PP_OUTCOME_SILENT] = "no answer", [PP_OUTCOME_ERROR] = "error"};
    struct pp_buffer list = {0};
    for (size_t i = 0; i < swd->count && i < MOST_IN_A_LINE; i++) {
        const struct pp_swd_transfer *transfer = &swd->queue[i];
        bool stale = i >= done || (!transfer->ap && transfer->address == DP_RDBUFF);
        pp_buffer_printf(&list, " %c%s%X", transfer->read ? 'r' : 'w', transfer->ap ? "AP" : "DP",
                         transfer->address);
        if (!transfer->read || !(stale || pp_traffic_conceals(swd->engine.traffic)))
            pp_buffer_printf(&list, "=%08x", (unsigned)transfer->value);
    }
    pp_traffic_note(swd->engine.traffic, "swd: %s, %zu of %zu:%s", outcomes[outcome], done, swd->count,
                    pp_buffer_text(&list));
    pp_buffer_free(&list);
}

static enum pp_outcome run_queue(struct pp_swd_engine *swd, size_t *done, pp_error *err)
{
    size_t good = 0;
    enum pp_outcome outcome = swd->link.transfer(swd->link.context, swd->queue, swd->count, &good, err);
    if (done)
        *done = good;
    if (swd->engine.traffic)
        log_queue(swd, good, outcome);
    swd->count = 0;
    if (outcome != PP_OUTCOME_OK)
        forget_registers(swd);
    return outcome;
}

static void queue_change(struct pp_swd_engine *swd, struct pp_remembered *held, bool ap, uint32_t offset,
                         uint32_t value)
{
    if (!held->known || held->value != value)
        queue(swd, ap, false, offset, value);
    *held = (struct pp_remembered){true, value};
}

static void queue_bank(struct pp_swd_engine *swd, uint32_t port, uint32_t offset)
{
    queue_change(swd, &swd->select, false, DP_SELECT, (swd->adiv6 ? port : port << 24) + (offset & ~0xFU));
}

static enum pp_outcome connect_port(struct pp_engine *engine, enum pp_swd_wake from, uint32_t target_select,
                                    uint32_t *id, pp_error *err)
{
    struct pp_swd_engine *swd = swd_of(engine);
    uint8_t bytes[PP_SWD_WAKE_BYTES];
    forget_registers(swd);
    swd->in_first_bank = false;
    if (!swd->link.send(swd->link.context, bytes, pp_swd_wake(from, target_select, bytes), err))
        return PP_OUTCOME_ERROR;
    queue(swd, false, true, DP_DPIDR, 0);
    queue(swd, false, false, DP_ABORT, ABORT_CLEAR_ALL);
    enum pp_outcome outcome = run_queue(swd, NULL, err);
    *id = swd->queue[0].value;
    swd->adiv6 = DPIDR_IS_ADIV6(*id);
    return outcome;
}

/* Bank 0 is selected again at once: after a FAULT, CTRL/STAT must be read while SELECT cannot be written. */
static enum pp_outcome access_debug_port(struct pp_swd_engine *swd, uint32_t offset, bool read,
                                         uint32_t *value, pp_error *err)
{
    uint32_t bank = offset >> 4;
    bool selects = bank || (offset == DP_CTRL_STAT && !swd->in_first_bank);
    if (selects)
        queue_change(swd, &swd->select, false, DP_SELECT, bank);
    size_t place = queue(swd, false, read, offset, *value);
    if (bank)
        queue_change(swd, &swd->select, false, DP_SELECT, 0);
    enum pp_outcome outcome = run_queue(swd, NULL, err);
    if (selects)
        swd->in_first_bank = outcome == PP_OUTCOME_OK;
    *value = swd->queue[place].value;
    return outcome;
}

static enum pp_outcome access_register(struct pp_engine *engine, uint32_t port, uint32_t offset, bool read,
                                       uint32_t *value, pp_error *err)
{
    struct pp_swd_engine *swd = swd_of(engine);
    if (port == PP_DEBUG_PORT)
        return access_debug_port(swd, offset, read, value, err);
    queue_bank(swd, port, offset);
    size_t place = queue(swd, true, read, offset, *value);
    enum pp_outcome outcome = run_queue(swd, NULL, err);
    *value = swd->queue[place].value;
    return outcome;
}

static void queue_mode(struct pp_swd_engine *swd, const struct pp_mem_ap *port, unsigned size, bool increment)
{
    if (port->number != swd->port)
        forget_registers(swd);
    swd->port = port->number;
    queue_bank(swd, port->number, swd->adiv6 ? AP_ADIV6_OFFSET : 0);
    queue_change(swd, &swd->csw, true, AP_CSW, port->control | size / 2 | (increment ? CSW_INCREMENT : 0));
}

static enum pp_outcome read_memory(struct pp_engine *engine, const struct pp_mem_ap *port,
                                   const struct pp_read *read, size_t *done, pp_error *err)
{
    struct pp_swd_engine *swd = swd_of(engine);
    bool increment = read->step && read->count > 1;
    queue_mode(swd, port, 4, increment);
    for (size_t i = 0; i < read->count; i++) {
        if (i == 0 || read->addresses)
            queue_change(swd, &swd->tar, true, AP_TAR, pp_read_address(read, i));
        queue(swd, true, true, AP_DRW, 0);
    }
    swd->tar.known = !increment;

    size_t transfers_done;
    enum pp_outcome outcome = run_queue(swd, &transfers_done, err);
    *done = 0;
    for (size_t i = 0; i < transfers_done; i++)
        if (swd->queue[i].read)
            read->words[(*done)++] = swd->queue[i].value;
    return outcome;
}

/* The address is read back before the value is sent, so that no upset on the wire can misdirect a write. */
static enum pp_outcome aim_write(struct pp_swd_engine *swd, const struct pp_mem_ap *port, uint32_t address,
                                 unsigned size, pp_error *err)
{
    queue_mode(swd, port, size, false);
    queue_change(swd, &swd->tar, true, AP_TAR, address);
    size_t place = queue(swd, true, true, AP_TAR, 0);
    enum pp_outcome outcome = run_queue(swd, NULL, err);
    if (outcome != PP_OUTCOME_OK)
        return outcome;
    if (swd->queue[place].value != address) {
        forget_registers(swd);
        return PP_OUTCOME_GARBLED;
    }
    return PP_OUTCOME_OK;
}

static enum pp_outcome write_memory(struct pp_engine *engine, const struct pp_mem_ap *port, uint32_t address,
                                    uint32_t value, unsigned size, pp_error *err)
{
    struct pp_swd_engine *swd = swd_of(engine);
    enum pp_outcome outcome = aim_write(swd, port, address, size, err);
    if (outcome != PP_OUTCOME_OK)
        return outcome;
    queue(swd, true, false, AP_DRW, value << 8 * (address & 3));
    queue(swd, false, true, DP_RDBUFF, 0); /* Answered only once the write has ended. */
    return run_queue(swd, NULL, err);
}

/* DHCSR, DCRSR and DCRDR are neighbours, so the banked registers reach them all from one checked address. */
static enum pp_outcome quick_stop(struct pp_engine *engine, const struct pp_mem_ap *port,
                                  struct pp_quick_stop *stop, pp_error *err)
{
    struct pp_swd_engine *swd = swd_of(engine);
    enum pp_outcome outcome = aim_write(swd, port, PP_DHCSR, 4, err);
    if (outcome != PP_OUTCOME_OK)
        return outcome;
    size_t places[PP_CORE_REGISTERS] = {0};
    queue_bank(swd, port->number, (swd->adiv6 ? AP_ADIV6_OFFSET : 0) + AP_BD0);
    queue(swd, true, false, AP_BD0, stop->halt_word);
    size_t first_status = queue(swd, true, true, AP_BD0, 0);
    for (uint32_t number = 0; number < PP_CORE_REGISTERS; number++) {
        if (!(stop->wanted >> number & 1))
            continue;
        queue(swd, true, false, AP_BD0 + PP_DCRSR - PP_DHCSR, number);
        places[number] = queue(swd, true, true, AP_BD0, 0);
        queue(swd, true, true, AP_BD0 + PP_DCRDR - PP_DHCSR, 0);
    }
    queue_mode(swd, port, 4, false);
    queue_change(swd, &swd->tar, true, AP_TAR, PP_DFSR);
    size_t causes = queue(swd, true, true, AP_DRW, 0);
    stop->sent_ns = pp_now_ns();
    outcome = run_queue(swd, NULL, err);
    if (outcome != PP_OUTCOME_OK)
        return outcome;

    stop->causes = swd->queue[causes].value;
    stop->statuses = swd->queue[first_status].value;
    bool ready = stop->statuses & PP_DHCSR_HALTED;
    for (size_t number = 0; number < PP_CORE_REGISTERS; number++) {
        if (!places[number])
            continue;
        stop->statuses |= swd->queue[places[number]].value;
        ready = ready && swd->queue[places[number]].value & PP_DHCSR_READY;
        stop->registers[number] = swd->queue[places[number] + 1].value;
    }
    return ready ? PP_OUTCOME_OK : PP_OUTCOME_WAIT;
}

void pp_swd_engine_init(struct pp_swd_engine *swd, struct pp_swd_link link)
{
    static const struct pp_engine_ops operations = {connect_port, access_register, read_memory, write_memory,
                                                    quick_stop};
    *swd = (struct pp_swd_engine){.engine.ops = &operations, .link = link};
}
