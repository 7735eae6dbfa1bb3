/* cues.c: a run is cut into stretches wherever the target may have been flashed. A stretch is held back until
 * the capture's comparison of the flash with the ELF says whose it is. */
#include "api/cues.h"

#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "api/excerpt.h"
#include "api/until.h"
#include "base/array.h"
#include "targets/cortex_m/cortex_m.h"
#include "targets/cortex_m/data_memory.h"

enum {
    WORDS_OF_A_PATCH = 4,       /* So few are a checksum put in after linking. They stay a warning. */
    WORDS_THAT_VOUCH = 2048,    /* They are scattered, and another build differs almost everywhere. */
    MOST_HELD_EVENTS = 1 << 18, /* Well within what a relay takes at once. */
};

enum owner {
    UNDECIDED,
    OURS,
    OTHERS,
};

struct held_batch {
    struct pp_event_list events;
    enum pp_timing timing;
    uint64_t end_ns;
};

struct pp_cues {
    struct pp_cue_sheet *sheet;
    bool cortex_m, out_of_memory;
    struct pp_excerpt excerpt;
    struct held_batch *held;
    size_t held_count, held_capacity, held_events;
    uint64_t now_ns, previous_step_ns; /* In the source's time, like all here. */

    enum owner owner;
    bool in_gap, compared, differs; /* The last two are of this stretch. */
    uint64_t others_ns;
    bool kept_samples;
    char mismatch[1024]; /* The capture's last word on other firmware. */

    bool waiting, reset_seen;
    uint64_t earliest_start_ns, sampling_ns, swo_ns;
    unsigned resets; /* After the start. */
    char told[512];

    struct pp_until_text text;
    struct pp_until_value value;
    bool value_is_fresh, cache_chosen;
    pp_error deafness; /* Why the text cannot come. */
};

struct pp_cues *pp_cues_new(struct pp_cue_sheet *sheet, const struct pp_options *options,
                            struct pp_symbols *symbols, struct pp_sink sink, pp_error *err)
{
    struct pp_cues *cues = calloc(1, sizeof *cues);
    if (!cues) {
        pp_fail_memory(err);
        return NULL;
    }
    cues->sheet = sheet;
    cues->cortex_m = pp_symbols_elf_count(symbols) && pp_symbols_elf(symbols, 0)->machine == EM_ARM &&
                     (!options->target || pp_source_gives_samples(options->target));
    cues->waiting = sheet->wait_reset;
    cues->owner = sheet->may_be_flashed && cues->cortex_m ? UNDECIDED : OURS;
    cues->excerpt = (struct pp_excerpt){.sink = sink, .origin_ns = cues->waiting ? UINT64_MAX : 0};
    cues->value_is_fresh = !sheet->may_be_flashed;
    atomic_store(&sheet->started, !cues->waiting);
    bool ok = cues->cortex_m || !(sheet->wait_reset || sheet->until_text || sheet->until) ||
              pp_fail(err, PP_E_UNSUPPORTED, "--wait-reset, --until-text and --until need a Cortex-M");
    if (ok && (!sheet->until_text || pp_until_text_init(&cues->text, sheet->until_text, err)) &&
        (!sheet->until || pp_until_value_init(&cues->value, sheet->until, symbols, err)))
        return cues;
    pp_cues_free(cues);
    return NULL;
}

void pp_cues_free(struct pp_cues *cues)
{
    if (!cues)
        return;
    for (size_t i = 0; i < cues->held_capacity; i++)
        pp_event_list_free(&cues->held[i].events);
    free(cues->held);
    pp_excerpt_free(&cues->excerpt);
    pp_variable_free(&cues->value.variable);
    free(cues);
}

static void note_gap(struct pp_cues *cues, const struct pp_event *event)
{
    if (event->detail != PP_GAP_RESET && event->detail != PP_GAP_NO_TARGET)
        return;
    if (cues->waiting && !cues->reset_seen)
        cues->earliest_start_ns = event->time_ns;
    cues->reset_seen = cues->value_is_fresh = true;
}

static void hold(void *context, const struct pp_batch *batch)
{
    struct pp_cues *cues = context;
    cues->now_ns = batch->end_ns;
    if (!PP_RESERVE(cues->held, cues->held_capacity, cues->held_count + 1)) {
        cues->out_of_memory = true;
        return;
    }
    struct held_batch *held = &cues->held[cues->held_count++];
    pp_event_list_add_batch(&held->events, batch);
    held->timing = batch->timing;
    held->end_ns = batch->end_ns;
    cues->held_events += batch->count;
    cues->out_of_memory |= held->events.out_of_memory;
    for (size_t i = 0; i < batch->count; i++)
        if (batch->events[i].kind == PP_EVENT_GAP_BEGIN)
            note_gap(cues, &batch->events[i]);
}

struct pp_sink pp_cues_input(struct pp_cues *cues)
{
    return (struct pp_sink){hold, cues};
}

/* The capture's words on resets and other firmware would be wrong of what is left of the run. */
static bool is_passed_on(struct pp_cues *cues, const struct pp_batch *batch, const struct pp_event *event,
                         bool keep)
{
    const char *text = pp_event_text(batch, event);
    if (event->detail == PP_WARN_NO_ITM_PORT && cues->sheet->until_text && *text && keep) {
        pp_fail(&cues->deafness, PP_E_PROBE, "--until-text cannot hear the firmware");
        pp_hint(&cues->deafness, "%s", text);
    }
    if (event->detail == PP_WARN_TARGET_RESET && cues->cortex_m) {
        cues->resets += !cues->waiting && !event->core;
        return false;
    }
    if (event->detail != PP_WARN_ELF_MISMATCH || !cues->sheet->may_be_flashed || !cues->cortex_m)
        return true;
    if (!keep)
        snprintf(cues->mismatch, sizeof cues->mismatch, "%s", text);
    return keep && cues->differs;
}

static void send_held(struct pp_cues *cues, struct held_batch *held, bool keep)
{
    struct pp_batch batch = pp_event_list_batch(&held->events, held->timing, held->end_ns);
    size_t kept = 0;
    for (size_t i = 0; i < batch.count; i++) {
        struct pp_event event = batch.events[i];
        cues->kept_samples |= keep && pp_event_is_sample(&event);
        if (keep && !cues->swo_ns && (event.kind == PP_EVENT_SWO_PC || event.kind == PP_EVENT_SWO_SLEEP))
            cues->swo_ns = event.time_ns;
        if (event.kind != PP_EVENT_WARNING || is_passed_on(cues, &batch, &event, keep))
            held->events.events[kept++] = event;
    }
    batch.count = kept;
    if (cues->owner == OTHERS && !cues->waiting)
        cues->others_ns += batch.end_ns - cues->excerpt.taken_ns;
    pp_excerpt_add(&cues->excerpt, &batch, keep);
    if (keep && cues->sheet->until_text && pp_until_text_take(&cues->text, &batch))
        atomic_store(&cues->sheet->reached, true);
}

/* Sends the first `count` of the held batches. */
static void release(struct pp_cues *cues, size_t count)
{
    bool keep = !cues->waiting && (cues->owner == OURS || (cues->owner == UNDECIDED && cues->compared));
    for (size_t i = 0; i < count; i++) {
        send_held(cues, &cues->held[i], keep);
        cues->held_events -= cues->held[i].events.count;
        pp_event_list_clear(&cues->held[i].events);
    }
    for (size_t i = count; i < cues->held_count; i++) {
        struct held_batch emptied = cues->held[i - count];
        cues->held[i - count] = cues->held[i];
        cues->held[i] = emptied;
    }
    cues->held_count -= count;
}

static void warn(struct pp_cues *cues, enum pp_warning code, const char *text)
{
    struct pp_excerpt *excerpt = &cues->excerpt;
    struct pp_event_list list = {0};
    uint64_t time_ns = pp_excerpt_time(excerpt, excerpt->taken_ns);
    pp_event_list_add_text(&list, PP_EVENT_WARNING, time_ns, (uint16_t)code, "%s", text);
    struct pp_batch batch = pp_event_list_batch(&list, PP_TIMES_ESTIMATED, time_ns);
    excerpt->sink.take(excerpt->sink.context, &batch);
    pp_event_list_free(&list);
}

static void tell_what_is_left_out(struct pp_cues *cues)
{
    struct pp_buffer text = {0};
    if (cues->sheet->wait_reset && !cues->waiting) {
        pp_buffer_printf(&text, " The run starts at a reset, and misses at most its first %.0f ms",
                         (double)pp_excerpt_time(&cues->excerpt, cues->sampling_ns) / 1e6);
        if (cues->swo_ns)
            pp_buffer_printf(&text, "; SWO misses %.0f ms",
                             (double)pp_excerpt_time(&cues->excerpt, cues->swo_ns) / 1e6);
        pp_buffer_printf(&text, ".");
    }
    if (cues->resets)
        pp_buffer_printf(&text,
                         " The target was reset %u time%s. It was set up again, and the time in between is "
                         "left out.",
                         cues->resets, cues->resets == 1 ? "" : "s");
    if (cues->others_ns && cues->owner != OTHERS)
        pp_buffer_printf(&text, " For %.1f s it held other firmware, and that time is left out.",
                         (double)cues->others_ns / 1e9);
    else if (cues->others_ns)
        pp_buffer_printf(&text, " It ends with other firmware, whose time is left out.");
    if (text.size && strcmp(text.data + 1, cues->told) != 0) {
        snprintf(cues->told, sizeof cues->told, "%s", text.data + 1);
        warn(cues, PP_WARN_TARGET_RESET, cues->told);
    }
    pp_buffer_free(&text);
}

static void weigh_flash(struct pp_cues *cues, const struct pp_flash_check *flash)
{
    cues->compared = flash->pieces_visited;
    cues->differs = flash->words_different;
    if (flash->words_different > WORDS_OF_A_PATCH)
        cues->owner = OTHERS;
    else if (flash->done || flash->words_compared >= WORDS_THAT_VOUCH || cues->held_events > MOST_HELD_EVENTS)
        cues->owner = OURS;
}

/* `earlier` batches are from before this step, which began at `step_ns`. */
static void follow_target(struct pp_cues *cues, const struct pp_capture_findings *found, size_t earlier,
                          uint64_t step_ns)
{
    bool resumed = cues->in_gap && !found->gap;
    cues->in_gap = found->gap;
    /* A debugger that holds the core from the first has yet to start the firmware. */
    cues->reset_seen |= found->gap && !atomic_load(&cues->sheet->watching);
    if (found->gap == PP_GAP_HALTED || found->gap == PP_GAP_NO_TARGET)
        cues->earliest_start_ns = PP_MAX(cues->earliest_start_ns, cues->previous_step_ns);
    cues->previous_step_ns = step_ns;

    if (resumed && cues->waiting && cues->reset_seen) {
        release(cues, earlier);
        earlier = 0;
        cues->waiting = false;
        cues->excerpt.origin_ns = cues->earliest_start_ns;
        cues->sampling_ns = cues->now_ns;
        atomic_store(&cues->sheet->started, true);
    }
    if (!cues->sheet->may_be_flashed)
        return;
    if (resumed && !found->flash->pieces_visited) {
        release(cues, earlier);
        cues->owner = UNDECIDED;
    }
    /* What was read as a gap opened may be half-written flash. */
    if (!found->gap)
        weigh_flash(cues, found->flash);
}

static bool poll_value(struct pp_cues *cues, struct pp_source *source, pp_error *err)
{
    struct pp_core *core = pp_cortex_m_core(pp_source_attachment(source));
    if (!cues->cache_chosen) {
        struct pp_run_context run = {.core = core, .probe = core->probe};
        cues->cache_chosen = pp_data_use_cache(&run, NULL);
        struct pp_batch notes = pp_event_list_batch(&run.events, PP_TIMES_ESTIMATED, 0);
        if (notes.count)
            warn(cues, PP_WARN_CACHE_BYPASSED, pp_event_text(&notes, notes.events));
        pp_event_list_free(&run.events);
    }
    enum pp_until_reading reading = PP_UNTIL_UNREADABLE;
    if (pp_core_select(core, NULL) && !pp_until_value_poll(&cues->value, core->probe, &reading, err))
        return false;
    /* Before a test command has done anything, the value is that of the last test. */
    cues->value_is_fresh |= reading == PP_UNTIL_OTHER;
    if (reading == PP_UNTIL_EQUAL && cues->value_is_fresh)
        atomic_store(&cues->sheet->reached, true);
    return true;
}

bool pp_cues_step(struct pp_cues *cues, struct pp_source *source, pp_error *err)
{
    size_t earlier = cues->held_count;
    uint64_t step_ns = cues->now_ns;
    if (!pp_source_step(source, pp_cues_input(cues), err))
        return false;
    if (cues->cortex_m) {
        struct pp_capture_findings found = pp_capture_findings(pp_source_sampler(source));
        follow_target(cues, &found, earlier, step_ns);
    }
    atomic_store(&cues->sheet->watching, true);
    if (cues->waiting || cues->owner != UNDECIDED)
        release(cues, cues->held_count);
    tell_what_is_left_out(cues);
    if (cues->out_of_memory || cues->excerpt.out.out_of_memory)
        return pp_fail_memory(err);
    if (cues->deafness.code)
        return pp_pass_on(err, &cues->deafness);
    return !cues->sheet->until || cues->waiting || cues->owner != OURS || poll_value(cues, source, err);
}

void pp_cues_finish(struct pp_cues *cues)
{
    release(cues, cues->held_count);
    tell_what_is_left_out(cues);
    if (!cues->kept_samples && cues->others_ns)
        warn(cues, PP_WARN_ELF_MISMATCH, cues->mismatch);
}
