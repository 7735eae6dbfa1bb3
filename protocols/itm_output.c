#include "protocols/itm_output.h"

#include "base/array.h"
#include "base/bytes.h"
#include "base/event_word.h"
#include "protocols/itm_evidence.h"

enum {
    PORTS_PER_PAGE = 32,
    EXCEPTION_NUMBER_BITS = 0x1FF,
    DATA_WRITE_BIT = 0x08,
};

static void add(struct pp_itm_output *output, enum pp_event_kind kind, uint32_t value, unsigned detail)
{
    pp_event_list_add(output->events, kind, output->time_ns, value, (uint16_t)detail);
}

static void add_sample(struct pp_itm_output *output, enum pp_event_kind kind, uint32_t pc)
{
    output->totals.samples++;
    output->totals.sleep_samples += kind == PP_EVENT_SWO_SLEEP;
    add(output, kind, pc, 1);
}

static void add_damage(struct pp_itm_output *output, uint64_t samples, uint64_t bytes)
{
    output->totals.damaged_samples += samples;
    output->totals.damaged_bytes += bytes;
    while (bytes > 0 || samples > 0) {
        uint32_t some_samples = (uint32_t)PP_MIN(samples, UINT32_MAX);
        uint16_t some_bytes = (uint16_t)PP_MIN(bytes, UINT16_MAX);
        add(output, PP_EVENT_DAMAGED, some_samples, some_bytes);
        samples -= some_samples;
        bytes -= some_bytes;
    }
}

static void apply(struct pp_itm_output *output, const struct pp_pc_ruling *ruling)
{
    for (size_t i = 0; i < ruling->believed_count; i++)
        add_sample(output, PP_EVENT_SWO_PC, ruling->believed[i]);
    output->totals.packets += ruling->believed_count;
    add_damage(output, ruling->refused_count, ruling->refused_count * PP_ITM_PC_BYTES);
}

void pp_itm_output_packet(struct pp_itm_output *output, const struct pp_itm_packet *packet)
{
    output->believed_bytes += packet->size;
    if (packet->type == PP_ITM_PC) {
        struct pp_pc_ruling ruling;
        pp_pc_filter_offer(&output->filter, packet->value, &ruling);
        apply(output, &ruling);
        return;
    }

    output->totals.packets++;
    switch (packet->type) {
    case PP_ITM_SLEEP:
        add_sample(output, PP_EVENT_SWO_SLEEP, 0);
        break;
    case PP_ITM_PC_HIDDEN:
        add_sample(output, PP_EVENT_SWO_PC, PP_PC_HIDDEN);
        break;
    case PP_ITM_OVERFLOW:
        output->totals.overflows++;
        add(output, PP_EVENT_OVERFLOW, 1, 0);
        break;
    case PP_ITM_EXCEPTION:
        add(output, PP_EVENT_EXCEPTION, packet->value & EXCEPTION_NUMBER_BITS, packet->value >> 12 & 3);
        break;
    case PP_ITM_WRITE:
        add(output, PP_EVENT_ITM_WRITE, packet->value,
            (output->port_page * (unsigned)PORTS_PER_PAGE + (packet->header >> 3)) << 8 |
                (packet->size - 1U));
        break;
    case PP_ITM_COUNTER_WRAP:
        add(output, PP_EVENT_COUNTER_WRAP, packet->value, 0);
        break;
    case PP_ITM_LOCAL_TIME:
        add(output, PP_EVENT_TRACE_TIME, packet->value, packet->size > 1 ? packet->header >> 4 & 3 : 0);
        break;
    case PP_ITM_DATA_PC:
    case PP_ITM_DATA_VALUE:
        add(output, packet->type == PP_ITM_DATA_PC ? PP_EVENT_DATA_PC : PP_EVENT_DATA_VALUE, packet->value,
            pp_data_detail(packet->header >> 4 & 3, packet->size - 1U, packet->header & DATA_WRITE_BIT));
        break;
    case PP_ITM_SYNC:
    case PP_ITM_PORT_PAGE:
        output->port_page = (uint8_t)packet->value;
        break;
    default:
        break;
    }
}

static void date_samples(struct pp_event *events, size_t count, const uint64_t *times_ns)
{
    for (size_t i = 0; i < count; i++) {
        events[i].time_ns = *times_ns;
        times_ns += events[i].kind == PP_EVENT_SWO_PC ? PP_ITM_PC_BYTES : PP_ITM_SLEEP_BYTES;
    }
}

size_t pp_itm_output_samples(struct pp_itm_output *output, struct pp_trace_bytes from)
{
    const uint8_t *bytes = from.bytes;
    size_t size = from.size;
    struct pp_event_list *list = output->events;
    size_t most = size / PP_ITM_SLEEP_BYTES;
    if (size < PP_ITM_PC_BYTES || (list->capacity - list->count < most && !pp_event_list_reserve(list, most)))
        return 0;

    const uint8_t *next = bytes;
    const uint8_t *last = bytes + size - PP_ITM_PC_BYTES;
    struct pp_event *first = list->events + list->count;
    struct pp_event *restrict event = first;
    uint64_t time_ns = output->time_ns;
    struct pp_pc_range main = output->filter.main;
    size_t sleeps = 0;
    while (next <= last) {
        uint32_t pc = pp_get_le32(next + 1);
        if (__builtin_expect(next[0] == PP_ITM_HEADER_PC, 1)) {
            if (__builtin_expect(!pp_pc_range_has(main, pc), 0) && !pp_pc_filter_is_sure(&output->filter, pc))
                break;
            pp_event_put(event++, time_ns, pp_event_word(PP_EVENT_SWO_PC, pc, 1, 0));
            next += PP_ITM_PC_BYTES;
        } else if (pp_get_le16(next) == PP_ITM_HEADER_SLEEP) {
            pp_event_put(event++, time_ns, pp_event_word(PP_EVENT_SWO_SLEEP, 0, 1, 0));
            next += PP_ITM_SLEEP_BYTES;
            sleeps++;
        } else {
            break;
        }
    }

    size_t count = (size_t)(event - first);
    if (from.times_ns && count > 0) {
        date_samples(first, count, from.times_ns);
        output->time_ns = event[-1].time_ns;
    }
    list->count += count;
    output->totals.packets += count;
    output->totals.samples += count;
    output->totals.sleep_samples += sleeps;
    output->believed_bytes += (size_t)(next - bytes);
    return (size_t)(next - bytes);
}

/* Returns the size of the long form that `bytes` begins with, or 0. They are at least five. */
static size_t read_stamp(const uint8_t *bytes, uint32_t *ticks)
{
    *ticks = 0;
    for (unsigned i = 1; i < PP_ITM_PC_BYTES && (bytes[0] & 0xCF) == 0xC0; i++) {
        *ticks |= (bytes[i] & 0x7FU) << 7 * (i - 1);
        if (!(bytes[i] & 0x80))
            return i + 1;
    }
    return 0;
}

/* Returns the evidence of the sample or exception packet at `*next`, and passes it; 0 if it is neither. */
static unsigned read_likely(const struct pp_pc_filter *filter, uint64_t time_ns, const uint8_t **next,
                            struct pp_event *event)
{
    const uint8_t *bytes = *next;
    uint32_t word = pp_get_le32(bytes + 1);
    if (bytes[0] == PP_ITM_HEADER_PC && pp_pc_filter_is_sure(filter, word)) {
        pp_event_put(event, time_ns, pp_event_word(PP_EVENT_SWO_PC, word, 1, 0));
        *next += PP_ITM_PC_BYTES;
        return PP_EVIDENCE_KNOWN_PC;
    }
    if (bytes[0] == PP_ITM_HEADER_EXCEPTION && pp_itm_is_exception(word)) {
        pp_event_put(event, time_ns,
                     pp_event_word(PP_EVENT_EXCEPTION, word & EXCEPTION_NUMBER_BITS, word >> 12 & 3, 0));
        *next += 3;
        return PP_EVIDENCE_EXCEPTION;
    }
    if (pp_get_le16(bytes) != PP_ITM_HEADER_SLEEP)
        return 0;
    pp_event_put(event, time_ns, pp_event_word(PP_EVENT_SWO_SLEEP, 0, 1, 0));
    *next += PP_ITM_SLEEP_BYTES;
    return PP_EVIDENCE_SLEEP;
}

size_t pp_itm_output_stamped(struct pp_itm_output *output, const uint8_t *bytes, size_t size)
{
    struct pp_event_list *list = output->events;
    size_t most = size / PP_ITM_SLEEP_BYTES;
    if (list->capacity - list->count < most && !pp_event_list_reserve(list, most))
        return 0;

    /* What is read after `believed` counts only once its run has enough evidence. */
    struct progress {
        const uint8_t *next;
        size_t events, samples, sleeps;
    } read = {.next = bytes}, believed = read;
    struct pp_event *events = list->events + list->count;
    uint64_t time_ns = output->time_ns;
    for (unsigned evidence = 0; (size_t)(bytes + size - read.next) >= 2 * (size_t)PP_ITM_PC_BYTES;) {
        uint32_t ticks;
        size_t stamp_size = read_stamp(read.next, &ticks);
        if (stamp_size)
            pp_event_put(&events[read.events++], time_ns,
                         pp_event_word(PP_EVENT_TRACE_TIME, ticks, read.next[0] >> 4 & 3, 0));
        read.next += stamp_size;
        unsigned bits = read_likely(&output->filter, time_ns, &read.next, &events[read.events++]);
        if (!bits)
            break;
        read.samples += bits != PP_EVIDENCE_EXCEPTION;
        read.sleeps += bits == PP_EVIDENCE_SLEEP;
        evidence += bits;
        if (evidence >= PP_EVIDENCE_KNOWN_PC || read.events == believed.events + 1) {
            believed = read;
            evidence = 0;
        }
    }

    list->count += believed.events;
    output->totals.packets += believed.events;
    output->totals.samples += believed.samples;
    output->totals.sleep_samples += believed.sleeps;
    output->believed_bytes += (size_t)(believed.next - bytes);
    return (size_t)(believed.next - bytes);
}

/* How many samples `itm_bytes` held, if they were like the rest of the stream. */
static uint64_t samples_in(const struct pp_itm_output *output, uint64_t wire_bytes, uint64_t itm_bytes)
{
    if (output->totals.samples == 0)
        return 0;
    if (wire_bytes <= PP_ITM_PC_BYTES) /* The remains of one packet. */
        return output->totals.samples * 4 >= output->totals.packets;
    return (uint64_t)((double)itm_bytes * (double)output->totals.samples / (double)output->believed_bytes +
                      0.5);
}

void pp_itm_output_damage(struct pp_itm_output *output, uint64_t wire_bytes, uint64_t itm_bytes)
{
    add_damage(output, samples_in(output, wire_bytes, itm_bytes), wire_bytes);
    struct pp_pc_ruling ruling;
    pp_pc_filter_note_damage(&output->filter, &ruling);
    apply(output, &ruling);
}

void pp_itm_output_finish(struct pp_itm_output *output)
{
    struct pp_pc_ruling ruling;
    pp_pc_filter_finish(&output->filter, &ruling);
    apply(output, &ruling);
}
