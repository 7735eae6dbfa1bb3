#include "profile/itm_text.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/event_list.h"
#include "base/text.h"
#include "profile/analysis.h"
#include "profile/summarise.h"

enum {
    PORT_NUMBERS = 256,
    BINARY_PERCENT = 20,
    ESCAPE = 0x1B,
    LONGEST_SEQUENCE = 24,
};

struct port {
    uint64_t bytes, breaks;
    uint64_t stream_breaks; /* At its latest write. */
    char ring[PP_TEXT_KEPT_BYTES];
};

struct text {
    struct pp_analysis_setup setup;
    struct port *ports[PORT_NUMBERS];
    size_t port_count;
    uint64_t breaks;
};

static bool wakes_on(const struct pp_event *event)
{
    return event->kind == PP_EVENT_ITM_WRITE;
}

static bool take_write(struct text *text, const struct pp_event *event)
{
    struct port **place = &text->ports[event->detail >> 8];
    if (!*place && text->port_count == PP_TEXT_PORTS)
        return true;
    if (!*place) {
        *place = calloc(1, sizeof **place);
        text->port_count++;
    }
    struct port *port = *place;
    if (!port)
        return false;
    port->breaks += port->bytes && port->stream_breaks != text->breaks;
    port->stream_breaks = text->breaks;
    for (unsigned i = 0; i < PP_MIN(event->detail & 0xFFU, sizeof event->value); i++)
        port->ring[port->bytes++ % PP_TEXT_KEPT_BYTES] = (char)(event->value >> 8 * i);
    return true;
}

/* An overflow costs no text, since firmware waits for room before it writes. */
static bool add(void *state, const struct pp_batch *batch)
{
    struct text *text = state;
    for (const struct pp_event *event = batch->events; event < batch->events + batch->count; event++) {
        if (event->kind == PP_EVENT_ITM_WRITE && !take_write(text, event))
            return false;
        text->breaks += event->kind != PP_EVENT_OVERFLOW && pp_event_breaks_trace(event);
    }
    return true;
}

static void clear(void *state)
{
    struct text *text = state;
    for (size_t i = 0; i < PORT_NUMBERS; i++) {
        free(text->ports[i]);
        text->ports[i] = NULL;
    }
    text->port_count = 0;
}

/* Of the control sequence that `bytes` begins with, such as a logger's change of colour; 0 if none. */
static size_t sequence_length(const char *bytes, size_t size)
{
    if (size < 3 || bytes[0] != ESCAPE || bytes[1] != '[')
        return 0;
    size_t end = 2;
    while (end + 1 < PP_MIN(size, LONGEST_SEQUENCE) && bytes[end] >= ' ' && bytes[end] < '@')
        end++;
    return bytes[end] >= '@' && bytes[end] <= '~' ? end + 1 : 0;
}

/* Drops control sequences and the NULs that pad a word, and makes any line end a line feed. */
static void drop_layout(char *bytes, size_t size)
{
    size_t kept = 0;
    char previous = '\0';
    for (size_t i = 0; i < size; i++) {
        size_t sequence = sequence_length(bytes + i, size - i);
        char byte = bytes[i];
        i += sequence ? sequence - 1 : 0;
        if (sequence || !byte)
            continue;
        bool ends_pair = (byte == '\n' || byte == '\r') && previous == '\n' + '\r' - byte;
        previous = (char)(ends_pair ? '\0' : byte);
        if (!ends_pair)
            bytes[kept++] = (char)(byte == '\r' ? '\n' : byte);
    }
    bytes[kept] = '\0';
}

static void make_printable(char *text)
{
    char *out = text;
    for (char *line = text, *next; line; line = next) {
        next = strchr(line, '\n');
        if (next)
            *next++ = '\0';
        pp_text_printable(line, strlen(line) + 1, line);
        size_t size = strlen(line);
        memmove(out, line, size + 1);
        out += size;
        *out++ = next ? '\n' : '\0';
    }
}

void pp_itm_text_clean(char *bytes, size_t size)
{
    drop_layout(bytes, size);
    make_printable(bytes);
}

static size_t count_of(const char *bytes, size_t size, char wanted)
{
    size_t count = 0;
    for (size_t i = 0; i < size; i++)
        count += bytes[i] == wanted;
    return count;
}

static bool fill(struct pp_port_text *out, const struct port *port, struct pp_summary *summary)
{
    size_t size = (size_t)PP_MIN(port->bytes, PP_TEXT_KEPT_BYTES);
    size_t oldest = (size_t)((port->bytes - size) % PP_TEXT_KEPT_BYTES);
    char *text = pp_summary_allocate(summary, size + 1);
    if (!text)
        return false;
    memcpy(text, port->ring + oldest, size - oldest);
    memcpy(text + size - oldest, port->ring, oldest);
    size_t questions = count_of(text, size, '?');
    pp_itm_text_clean(text, size);
    size_t length = strlen(text), marks = count_of(text, length, '?');
    out->text = text;
    out->bytes = port->bytes;
    out->omitted = port->bytes - size;
    out->breaks = port->breaks;
    out->binary = !length || (marks - PP_MIN(questions, marks)) * 100 > length * BINARY_PERCENT;
    return true;
}

static bool summarise(void *state, struct pp_summary *summary)
{
    const struct text *text = state;
    if (!text->port_count)
        return true;
    struct pp_text_summary *all = pp_summary_allocate(summary, sizeof *all);
    for (unsigned number = 0; all && number < PORT_NUMBERS; number++) {
        if (!text->ports[number])
            continue;
        all->ports[all->count].port = number;
        if (!fill(&all->ports[all->count++], text->ports[number], summary))
            return false;
    }
    summary->text = all;
    return all;
}

const struct pp_analysis pp_text_analysis = {
    .wakes_on = wakes_on,
    .size = sizeof(struct text),
    .release = clear,
    .add = add,
    .clear = clear,
    .summarise = summarise,
};
