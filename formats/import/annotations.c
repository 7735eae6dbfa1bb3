#include "formats/import/annotations.h"

#include "base/array.h"
#include "base/warning.h"

enum {
    BATCH_EVENTS = 2048,
    FIRST_IRQ = 16,
    EXCEPTIONS = 512,
    PORTS = 256,
    COMPARATORS = 4,
    WORD_DIGITS = 8,
};

static void add(struct pp_annotations *annotations, enum pp_event_kind kind, uint32_t value, unsigned detail)
{
    struct pp_imported *capture = &annotations->capture;
    pp_event_list_add(&capture->events, kind, capture->end_ns, value, (uint16_t)detail);
    annotations->packets++;
}

/* Returns the bytes that the digits stand for: 1, 2 or 4, or 0 if the text is something else. */
static unsigned read_word(struct pp_slice text, uint32_t *value)
{
    size_t digits = pp_slice_take(&text, "0x") ? pp_slice_take_hex(&text, value) : 0;
    return text.size == 0 && (digits == 2 || digits == 4 || digits == WORD_DIGITS) ? (unsigned)digits / 2 : 0;
}

static bool add_exception(struct pp_annotations *annotations, struct pp_slice name, unsigned action)
{
    static const char *const names[FIRST_IRQ] = {
        "Thread",     "Reset",         "NMI",           "HardFault",     "MemManage", "BusFault",
        "UsageFault", [11] = "SVCall", "Debug Monitor", [14] = "PendSV", "SysTick",
    };
    uint64_t number = 0;
    if (pp_slice_take(&name, "IRQ")) {
        bool is_negative = pp_slice_take(&name, "-");
        if (!pp_slice_take_decimal(&name, &number) || name.size > 0)
            return false;
        number = is_negative ? FIRST_IRQ - number : FIRST_IRQ + number;
    } else {
        while (number < FIRST_IRQ && !(names[number] && pp_slice_is(name, names[number])))
            number++;
        number = number < FIRST_IRQ ? number : EXCEPTIONS;
    }
    if (number < EXCEPTIONS)
        add(annotations, PP_EVENT_EXCEPTION, (uint32_t)number, action);
    return number < EXCEPTIONS;
}

static bool add_timestamp(struct pp_annotations *annotations, struct pp_slice text)
{
    uint64_t ticks = 0;
    if (!pp_slice_take_decimal(&text, &ticks) || ticks < annotations->trace_ticks ||
        !pp_slice_after(text, ")").at)
        return false;
    unsigned late =
        (pp_slice_after(text, "timestamp").at ? 1U : 0U) | (pp_slice_after(text, "event").at ? 2U : 0U);
    add(annotations, PP_EVENT_TRACE_TIME, (uint32_t)PP_MIN(ticks - annotations->trace_ticks, UINT32_MAX),
        late);
    annotations->trace_ticks = ticks;
    return true;
}

static bool add_watchpoint(struct pp_annotations *annotations, struct pp_slice text)
{
    uint64_t comparator = 0;
    if (!pp_slice_take_decimal(&text, &comparator) || comparator >= COMPARATORS || !pp_slice_take(&text, ":"))
        return false;
    bool is_pc = pp_slice_take(&text, "PC"), is_write = pp_slice_take(&text, "Write data");
    if (!is_pc && !is_write && !pp_slice_take(&text, "Read data"))
        return pp_slice_take(&text, "address");
    uint32_t value = 0;
    unsigned size = read_word(text, &value);
    if (size)
        add(annotations, is_pc ? PP_EVENT_DATA_PC : PP_EVENT_DATA_VALUE, value,
            pp_data_detail((unsigned)comparator, size, is_write));
    return size;
}

static void add_counter_wraps(struct pp_annotations *annotations, struct pp_slice text)
{
    static const char *const names[] = {"CPI", "Exc", "Sleep", "LSU", "Fold", "Cyc"};
    uint32_t wrapped = 0;
    for (size_t i = 0; i < PP_COUNT(names); i++)
        wrapped |= (uint32_t)(pp_slice_after(text, names[i]).at != NULL) << i;
    add(annotations, PP_EVENT_COUNTER_WRAP, wrapped, 0);
}

static void add_text(struct pp_annotations *annotations, struct pp_slice text)
{
    size_t size = text.size;
    while (size > 0 && text.at[size - 1] == '"')
        size--;
    annotations->in_text = size == text.size;
    for (size_t i = 0; i < size + annotations->in_text; i++)
        add(annotations, PP_EVENT_ITM_WRITE, i < size ? (uint8_t)text.at[i] : '\n',
            annotations->text_port << 8 | 1);
}

static bool add_write(struct pp_annotations *annotations, struct pp_slice text)
{
    uint64_t port = 0;
    if (!pp_slice_take_decimal(&text, &port) || port >= PORTS || !pp_slice_take(&text, ":"))
        return false;
    if (text.size > 0 && text.at[0] == '"') {
        annotations->text_port = (unsigned)port;
        while (text.size > 0 && text.at[0] == '"') /* A spreadsheet doubles it. */
            text = pp_slice_from(text, 1);
        add_text(annotations, text);
        return true;
    }
    uint32_t value = 0;
    unsigned size = read_word(text, &value);
    if (size)
        add(annotations, PP_EVENT_ITM_WRITE, value, (unsigned)port << 8 | size);
    return size;
}

bool pp_annotation_is_known(struct pp_slice text)
{
    static const char *const starts[] = {"PC: 0x",     "Enter:",     "Exit:",       "Resume:",  "Overflow",
                                         "Timestamp:", "Watchpoint", "DWT events:", "Unhandled"};
    for (size_t i = 0; i < PP_COUNT(starts); i++) {
        if (pp_slice_take(&text, starts[i]))
            return true;
    }
    uint64_t port = 0;
    return pp_slice_take_decimal(&text, &port) &&
           (pp_slice_take(&text, ": \"") || pp_slice_take(&text, ": 0x"));
}

bool pp_annotations_add(struct pp_annotations *annotations, struct pp_slice text, uint64_t time_ns)
{
    annotations->capture.end_ns = PP_MAX(annotations->capture.end_ns, time_ns);
    annotations->in_text = false;
    if (pp_slice_take(&text, "PC:")) {
        uint32_t pc = 0;
        if (read_word(text, &pc) != sizeof pc)
            return false;
        annotations->samples++;
        add(annotations, PP_EVENT_SWO_PC, pc, 1);
        return true;
    }
    static const char *const actions[] = {"Enter:", "Exit:", "Resume:"};
    for (unsigned i = 0; i < PP_COUNT(actions); i++) {
        if (pp_slice_take(&text, actions[i]))
            return add_exception(annotations, text, i + 1);
    }
    if (pp_slice_take(&text, "Timestamp:"))
        return add_timestamp(annotations, text);
    if (pp_slice_take(&text, "Watchpoint"))
        return add_watchpoint(annotations, text);
    if (pp_slice_is(text, "Overflow")) {
        annotations->shows_overflows = true;
        add(annotations, PP_EVENT_OVERFLOW, 1, 0);
        return true;
    }
    if (pp_slice_take(&text, "DWT events:")) {
        add_counter_wraps(annotations, text);
        return true;
    }
    return pp_slice_take(&text, "Unhandled") || add_write(annotations, text);
}

void pp_annotations_add_other(struct pp_annotations *annotations, struct pp_slice line)
{
    if (annotations->in_text)
        add_text(annotations, line);
    else
        pp_text_lines_skip(&annotations->lines, line);
}

bool pp_annotations_send(struct pp_annotations *annotations, pp_error *err)
{
    return annotations->capture.events.count < BATCH_EVENTS || pp_imported_send(&annotations->capture, err);
}

bool pp_annotations_finish(struct pp_annotations *annotations, pp_error *err)
{
    struct pp_imported *capture = &annotations->capture;
    if (annotations->packets == 0)
        return pp_text_lines_refuse(&annotations->lines, "rows of the ITM decoder, such as 'PC: 0x08000218'",
                                    err);
    pp_text_lines_warn(&annotations->lines, capture->end_ns, &capture->events);
    PP_IMPORTED_WARN(
        capture, PP_WARN_EXPORT_HIDES,
        "this export hides sleep%s, so shares are of the samples that it shows, not of the time; the "
        "saved waveform has everything",
        annotations->shows_overflows ? "" : " and may hide overflows");
    return pp_imported_finish(capture, annotations->samples, annotations->packets, err);
}
