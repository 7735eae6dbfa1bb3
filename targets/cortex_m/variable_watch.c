/* variable_watch.c: --watch. A comparator reports each access to a variable, with its PC. A variable that
 * gets none is polled. */
#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/array.h"
#include "base/os/clock.h"
#include "base/text.h"
#include "base/watch.h"
#include "symbols/variables.h"
#include "targets/cortex_m/comparators.h"
#include "targets/cortex_m/data_memory.h"
#include "targets/cortex_m/feature.h"

/* One that is traced is polled until its first access, so that it has a value to show. */
#define QUIET_POLL_INTERVAL (250 * PP_MS)

struct watched {
    struct pp_watch watch;
    bool indirect;
    uint32_t pointer_address;
    struct pp_data_trace trace; /* Its size is 0 if no comparator can cover the variable. */
    bool traced, accessed;
    unsigned comparator;
    uint64_t polled_ns;
};

struct variable_watch {
    struct pp_feature_setup setup;
    struct watched items[PP_MOST_WATCHES];
    size_t count, turn;
    bool told_of_polling;
};

static bool wanted(const struct pp_feature_request *request)
{
    return request->watches && *request->watches;
}

/* "speed", "speed:w", "speed:r" or "speed:rw". */
static void read_request(const char *text, struct pp_watch *watch)
{
    char copy[sizeof watch->name];
    pp_text_printable(copy, sizeof copy, text);
    char *name = pp_text_trim(copy), *colon = strrchr(name, ':');
    const char *suffix = colon && colon > name && colon[-1] != ':' ? colon + 1 : "";
    bool both = strcasecmp(suffix, "rw") == 0 || strcasecmp(suffix, "wr") == 0;
    bool reads = strcasecmp(suffix, "r") == 0;
    watch->reads = both || reads;
    watch->writes = !reads;
    if (colon && (both || reads || strcasecmp(suffix, "w") == 0))
        *colon = '\0';
    snprintf(watch->name, sizeof watch->name, "%s", name);
}

static struct pp_data_trace trace_for(const struct pp_watch *watch)
{
    for (uint32_t size = 1; size <= 4; size *= 2)
        if (watch->address % size + watch->type.size <= size)
            return (struct pp_data_trace){watch->address & ~(size - 1), size, watch->reads, watch->writes,
                                          true};
    return (struct pp_data_trace){0};
}

static bool find(struct pp_symbols *symbols, const char *text, struct watched *item, pp_error *err)
{
    struct pp_variable variable;
    *item = (struct watched){0};
    read_request(text, &item->watch);
    if (!pp_variable_find(symbols, item->watch.name, &variable, err))
        return false;
    if (!pp_value_is_scalar(&variable.type)) {
        pp_variable_free(&variable);
        pp_fail(err, PP_E_ARGUMENT, "'%s' is no single number", item->watch.name);
        return pp_hint(err, "watch one member or element, as in %.80s.NAME or %.80s[0]", item->watch.name,
                       item->watch.name);
    }
    item->watch.address = variable.address;
    item->watch.type = variable.type;
    item->indirect = variable.indirect;
    item->pointer_address = variable.pointer_address;
    if (!item->indirect)
        item->trace = trace_for(&item->watch);
    return true;
}

static void explain_absence(struct pp_buffer *out, const char *text, const pp_error *cause)
{
    const char *hint = cause->hint;
    pp_buffer_printf(out, "%s--watch %.80s is left out: %s.", out->size ? " " : "", text, cause->message);
    if (*hint)
        pp_buffer_printf(out, " %c%s%s", toupper((unsigned char)*hint), hint + 1,
                         strchr("?.", hint[strlen(hint) - 1]) ? "" : ".");
}

static bool start(void *state, pp_error *err)
{
    struct variable_watch *all = state;
    if (!all->setup.symbols || !pp_symbols_elf_count(all->setup.symbols)) {
        pp_fail(err, PP_E_ARGUMENT, "variables are found in the ELF, and there is none");
        return pp_hint(err, "give the firmware's ELF file");
    }
    struct pp_buffer absent = {0};
    pp_error cause = {0};
    for (const char *const *text = all->setup.request->watches; *text && all->count < PP_MOST_WATCHES;
         text++) {
        struct watched *item = &all->items[all->count];
        if (!find(all->setup.symbols, *text, item, &cause)) {
            explain_absence(&absent, *text, &cause);
            continue;
        }
        struct pp_watch described = item->watch;
        described.address = item->indirect ? 0 : described.address;
        pp_watch_announce(&described, PP_FIRST_WATCH + (unsigned)all->count++, &all->setup.run->events);
    }
    if (absent.size && all->count)
        PP_RUN_WARN(all->setup.run, PP_WARN_NO_VARIABLE, "%s", pp_buffer_text(&absent));
    pp_buffer_free(&absent);
    return all->count || pp_pass_on(err, &cause);
}

static void release(void *state)
{
    struct variable_watch *all = state;
    for (size_t i = 0; i < all->count; i++)
        pp_watch_free(&all->items[i].watch);
}

static bool set_up(void *state, pp_error *err)
{
    return pp_data_use_cache(((struct variable_watch *)state)->setup.run, err);
}

static bool arm_one(struct pp_core *core, struct watched *item, struct pp_buffer *polled, pp_error *err)
{
    pp_error cause;
    pp_fail(&cause, PP_E_UNSUPPORTED, "%s",
            item->indirect ? "it lies behind a pointer" : "it does not lie within one aligned word");
    item->accessed = false;
    item->traced = item->trace.size && pp_comparator_take(core, &item->trace, &item->comparator, &cause);
    if (!item->traced && cause.code != PP_E_UNSUPPORTED)
        return pp_pass_on(err, &cause);
    if (!item->traced)
        pp_buffer_printf(polled, "%.60s is polled: %s. ", item->watch.name, cause.message);
    return true;
}

static bool arm(void *state, pp_error *err)
{
    struct variable_watch *all = state;
    struct pp_buffer polled = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < all->count; i++)
        ok = arm_one(all->setup.run->core, &all->items[i], &polled, err);
    if (ok && polled.size)
        PP_RUN_WARN(
            all->setup.run, PP_WARN_VARIABLES_POLLED,
            "%sPolling misses brief values. Comparators go to --tasks first, and then to variables in "
            "the order given; a debugger's watchpoints keep theirs.",
            pp_buffer_text(&polled));
    else if (ok && all->told_of_polling)
        PP_RUN_WITHDRAW(all->setup.run, PP_WARN_VARIABLES_POLLED);
    all->told_of_polling = polled.size;
    pp_buffer_free(&polled);
    return ok;
}

/* A packet gives no address. So of an access narrower than the variable the value is of no use, and a wider
 * one is taken to be aligned. */
static void translate_value(const struct watched *item, unsigned number, struct pp_event *event)
{
    uint32_t size = event->detail & PP_DATA_SIZE_BITS, own_size = item->watch.type.size;
    bool whole = size > 0 && size >= item->trace.size;
    uint64_t value = whole ? event->value >> item->watch.address % size * 8 : 0;
    event->value = (uint32_t)(value & ((UINT64_C(1) << own_size * 8) - 1));
    event->detail = pp_data_detail(number, whole ? own_size : 0, event->detail & PP_DATA_WRITE);
}

static void translate_pc(const struct watched *item, unsigned number, struct pp_event *event)
{
    uint32_t size = event->detail & PP_DATA_SIZE_BITS;
    if (size < 4)
        event->value |= item->trace.address >> size * 8 << size * 8;
    event->detail = pp_data_detail(number, 4, false);
}

static bool translate(void *state, struct pp_event *events, size_t count, pp_error *err)
{
    struct variable_watch *all = state;
    (void)err;
    for (struct pp_event *event = events; event < events + count; event++) {
        if (event->kind != PP_EVENT_DATA_VALUE && event->kind != PP_EVENT_DATA_PC)
            continue;
        for (unsigned i = 0; i < all->count; i++) {
            struct watched *item = &all->items[i];
            if (!item->traced || item->comparator != (unsigned)event->detail >> PP_DATA_COMPARATOR_SHIFT)
                continue;
            (event->kind == PP_EVENT_DATA_PC ? translate_pc : translate_value)(item, PP_FIRST_WATCH + i,
                                                                               event);
            item->accessed |= event->kind == PP_EVENT_DATA_VALUE && event->detail & PP_DATA_SIZE_BITS;
        }
    }
    return true;
}

static bool read_value(struct variable_watch *all, const struct watched *item, uint8_t bytes[8],
                       bool *readable, pp_error *err)
{
    struct pp_probe *probe = all->setup.run->probe;
    uint32_t base = 0, size = item->watch.type.size;
    *readable = false;
    if (item->indirect && !pp_probe_read_word(probe, item->pointer_address, &base, err))
        return false;
    uint32_t address = base + item->watch.address;
    if (item->indirect && !(base && pp_data_may_follow(all->setup.symbols, address, size)))
        return true;
    if (!pp_data_read(probe, address, bytes, size, readable, err))
        return false;
    if (address % 4 + size <= 4 || !*readable)
        return true;
    /* The core may write between the words, so the last word is believed only if it stays the same. */
    uint8_t again[8];
    size_t first_bytes = 4 - address % 4;
    if (!pp_data_read(probe, address, again, size, readable, err))
        return false;
    *readable &= memcmp(bytes + first_bytes, again + first_bytes, size - first_bytes) == 0;
    memcpy(bytes, again, first_bytes);
    return true;
}

static bool poll_one(struct variable_watch *all, size_t index, pp_error *err)
{
    struct pp_run_context *run = all->setup.run;
    struct watched *item = &all->items[index];
    uint8_t bytes[8] = {0};
    bool readable;
    if (!read_value(all, item, bytes, &readable, err))
        return false;
    item->polled_ns = pp_run_time(run);
    if (readable)
        pp_watch_add_poll(&run->events, PP_FIRST_WATCH + (unsigned)index, item->polled_ns, bytes,
                          item->watch.type.size);
    return true;
}

static bool step(void *state, enum pp_trace_state swo, uint64_t leeway_ns, pp_error *err)
{
    struct variable_watch *all = state;
    uint64_t begin_ns = pp_run_time(all->setup.run);
    for (size_t left = all->count; left && pp_run_time(all->setup.run) - begin_ns <= leeway_ns / 2; left--) {
        size_t index = all->turn++ % all->count;
        const struct watched *item = &all->items[index];
        bool traced = item->traced && swo == PP_TRACE_FLOWING;
        bool due = !traced || (!item->accessed && begin_ns - item->polled_ns >= QUIET_POLL_INTERVAL);
        if (due && !poll_one(all, index, err))
            return false;
    }
    return true;
}

const struct pp_feature pp_variable_feature = {
    .option = "--watch",
    .warning = PP_WARN_NO_VARIABLE,
    .wanted = wanted,
    .size = sizeof(struct variable_watch),
    .sends_events = true,
    .fills_queue = true,
    .start = start,
    .release = release,
    .set_up = set_up,
    .arm = arm,
    .translate = translate,
    .step = step,
};
