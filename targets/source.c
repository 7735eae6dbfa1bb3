#include "targets/source.h"

#include <elf.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/os/clock.h"
#include "targets/architecture.h"
#include "targets/catalog.h"
#include "targets/cortex_m/features.h"
#include "targets/counters/scheduler.h"

struct pp_source {
    struct pp_source_options options;
    const struct pp_architecture *architecture;
    struct pp_attachment *attachment;
    void *sampler;
    struct pp_scheduler *scheduler; /* NULL if nothing is counted. */
    struct pp_counted_event trigger;
    struct pp_sink sink; /* Of the step under way. */
    uint64_t sent_ns;
};

/* Leaves `chip` and `name` empty if no target is named. */
static const struct pp_architecture *find_architecture(const char *target, struct pp_chip *chip,
                                                       char name[PP_CHIP_NAME_SIZE], pp_error *err)
{
    *chip = (struct pp_chip){0};
    name[0] = '\0';
    return !target || pp_catalog_find(target, chip, name, err) ? pp_architecture_of(chip, err) : NULL;
}

bool pp_source_gives_samples(const char *target)
{
    struct pp_chip chip;
    char name[PP_CHIP_NAME_SIZE];
    const struct pp_architecture *architecture = find_architecture(target, &chip, name, NULL);
    return !architecture || architecture->sampler;
}

static bool runs_elf(const struct pp_architecture *architecture, const struct pp_elf_identity *elf)
{
    return elf->machine == architecture->elf_machine && elf->big_endian == architecture->big_endian;
}

bool pp_source_check_elf(const char *target, const struct pp_elf_identity *elf, pp_error *err)
{
    struct pp_chip chip;
    char name[PP_CHIP_NAME_SIZE];
    const struct pp_architecture *architecture = find_architecture(target, &chip, name, err);
    if (!architecture)
        return false;
    if (!architecture->elf_machine || runs_elf(architecture, elf))
        return true;
    for (size_t i = 0; !target && pp_architecture(i); i++) {
        if (runs_elf(pp_architecture(i), elf)) {
            pp_fail(err, PP_E_ARGUMENT, "%s is for %s, which needs --target", elf->path,
                    pp_architecture(i)->title);
            return pp_hint(err, "a wrong scan can reset such a chip, so it is never identified by trying; "
                                "`probeprof list targets` shows the names");
        }
    }
    pp_fail(err, PP_E_UNSUPPORTED, "%s is not for %s", elf->path,
            architecture->elf_machine == EM_ARM ? "a little-endian Arm core" : architecture->title);
    return pp_hint(err, "the target is %s; give the ELF that was flashed to it", architecture->title);
}

static bool wants_counts(const struct pp_architecture *architecture, const struct pp_count_request *request)
{
    return !request->sample_period &&
           (request->counts_only || !architecture->sampler || pp_count_request_has_events(request) ||
            request->interval_ns || request->between || request->condition || request->for_power ||
            (request->alarms && request->alarms[0]));
}

static bool check_counting(const struct pp_architecture *architecture, const struct pp_chip *chip,
                           const struct pp_source_options *options, pp_error *err)
{
    const struct pp_count_request *request = &options->counting;
    if (request->sample_period && !(architecture->sampler && architecture->sampler->takes_trigger)) {
        pp_fail(err, PP_E_UNSUPPORTED, "%s cannot sample on an event, which --period asks for",
                architecture->title);
        return pp_hint(err, "without --period, the events are counted beside the samples");
    }
    if (!request->sample_period && !wants_counts(architecture, request))
        return true;
    return architecture->counters
               ? pp_scheduler_check(architecture->counters, chip, options, err)
               : pp_fail(err, PP_E_UNSUPPORTED, "this build counts no events on %s", architecture->title);
}

bool pp_source_plan(const struct pp_source_options *options, struct pp_probe_options *probe,
                    struct pp_access_port *port, pp_error *err)
{
    struct pp_chip chip;
    char name[PP_CHIP_NAME_SIZE];
    const struct pp_architecture *architecture = find_architecture(options->target, &chip, name, err);
    if (!architecture || !check_counting(architecture, &chip, options, err))
        return false;
    return !architecture->prepare_probe || architecture->prepare_probe(&chip, probe, port, err);
}

static void describe(struct pp_attachment *attachment)
{
    struct pp_event_list *events = &attachment->events;
    const struct pp_chip *chip = &attachment->chip;
    pp_event_list_add_text(events, PP_EVENT_SETTING, 0, PP_SETTING_PROBE, "%s", attachment->probe->info.name);
    if (attachment->target_name[0])
        pp_event_list_add_text(events, PP_EVENT_SETTING, 0, PP_SETTING_TARGET, "%s", attachment->target_name);
    for (size_t i = 0; i < chip->region_count; i++)
        pp_event_list_add_text(events, PP_EVENT_REGION, 0, 0, "%s=0x%08" PRIx32 "-0x%08" PRIx32,
                               chip->regions[i].name, chip->regions[i].start, chip->regions[i].end);
}

static bool attach(struct pp_source *source, struct pp_probe *probe, pp_error *err)
{
    struct pp_attachment common = {.probe = probe, .options = &source->options};
    source->architecture = find_architecture(source->options.target, &common.chip, common.target_name, err);
    if (!source->architecture)
        return false;
    source->attachment = calloc(1, source->architecture->attachment_size);
    if (!source->attachment)
        return pp_fail_memory(err);
    common.sampling = source->architecture->sampler && !source->options.counting.counts_only;
    common.start_ns = pp_probe_now_ns(probe);
    *source->attachment = common;
    describe(source->attachment);
    const char *feature = pp_features_any_wanted(&source->options.features);
    if (feature && source->architecture != pp_architecture(0))
        PP_ATTACHMENT_WARN(source->attachment, PP_WARN_NO_EXCEPTIONS,
                           "%s is left out: it needs a Cortex-M's trace hardware, and this is %s.", feature,
                           source->architecture->title);
    return source->architecture->attach(source->attachment, err);
}

static bool start(struct pp_source *source, pp_error *err)
{
    struct pp_attachment *attachment = source->attachment;
    const struct pp_architecture *architecture = source->architecture;
    const struct pp_count_request *request = &source->options.counting;
    struct pp_counted_event *trigger = request->sample_period ? &source->trigger : NULL;
    if (trigger && !pp_scheduler_trigger(architecture->counters, &attachment->chip, request, trigger, err))
        return false;
    if (attachment->sampling) {
        source->sampler = architecture->sampler->start(attachment, trigger, err);
        if (!source->sampler)
            return false;
    } else if (!request->counts_only) {
        PP_ATTACHMENT_WARN(attachment, PP_WARN_COUNTERS_ONLY,
                           "There are no PC samples: %s gives only counts.", architecture->title);
    }
    if (wants_counts(architecture, request)) {
        if (request->watched && !request->interval_ns)
            source->options.counting.interval_ns = PP_SECOND;
        source->scheduler = pp_scheduler_new(attachment, architecture->counters, err);
        if (!source->scheduler)
            return false;
    }
    for (size_t i = 0; i < attachment->events.count; i++)
        attachment->events.events[i].time_ns = 0;
    attachment->start_ns = pp_probe_now_ns(attachment->probe);
    return true;
}

struct pp_source *pp_source_attach(struct pp_probe *probe, const struct pp_source_options *options,
                                   pp_error *err)
{
    struct pp_source *source = calloc(1, sizeof *source);
    if (!source) {
        pp_fail_memory(err);
        return NULL;
    }
    source->options = *options;
    if (attach(source, probe, err) && (options->attach_only || start(source, err)))
        return source;
    pp_source_detach(source, NULL);
    return NULL;
}

/* The attachment's events go out between the sampler's batches, and keep to their order in time. */
static bool flush(struct pp_source *source, uint64_t end_ns, pp_error *err)
{
    struct pp_event_list *events = &source->attachment->events;
    end_ns = PP_MAX(end_ns, source->sent_ns);
    for (size_t i = 0; i < events->count; i++)
        events->events[i].time_ns = PP_MIN(PP_MAX(events->events[i].time_ns, source->sent_ns), end_ns);
    struct pp_batch batch = pp_event_list_batch(events, PP_TIMES_ESTIMATED, end_ns);
    if (batch.count || end_ns > source->sent_ns)
        source->sink.take(source->sink.context, &batch);
    source->sent_ns = end_ns;
    pp_event_list_clear(events);
    return !events->out_of_memory || pp_fail_memory(err);
}

static void take_from_sampler(void *context, const struct pp_batch *batch)
{
    struct pp_source *source = context;
    source->sent_ns = batch->end_ns;
    if (source->scheduler)
        pp_scheduler_observe(source->scheduler, batch);
    source->sink.take(source->sink.context, batch);
}

bool pp_source_step(struct pp_source *source, struct pp_sink sink, pp_error *err)
{
    source->sink = sink;
    const struct pp_sink relay = {take_from_sampler, source};
    uint64_t begin_ns = source->sent_ns;
    bool ok = flush(source, begin_ns, err) &&
              (!source->sampler || source->architecture->sampler->step(source->sampler, relay, err)) &&
              (!source->scheduler || pp_scheduler_step(source->scheduler, err));
    /* A sampler that sends batches of its own may be holding later ones back. */
    bool has_more = source->sent_ns == begin_ns;
    return flush(source, has_more ? pp_attachment_time(source->attachment) : 0, ok ? err : NULL) && ok;
}

bool pp_source_finish(struct pp_source *source, struct pp_sink sink, pp_error *err)
{
    source->sink = sink;
    const struct pp_sink relay = {take_from_sampler, source};
    bool ok = !source->sampler || source->architecture->sampler->finish(source->sampler, relay, err);
    ok = (!source->scheduler || pp_scheduler_finish(source->scheduler, ok ? err : NULL)) && ok;
    bool has_more = source->attachment->events.count;
    return flush(source, has_more ? pp_attachment_time(source->attachment) : 0, ok ? err : NULL) && ok;
}

bool pp_source_detach(struct pp_source *source, pp_error *err)
{
    if (!source)
        return true;
    bool ok = pp_scheduler_close(source->scheduler, err);
    if (source->sampler)
        source->architecture->sampler->free(source->sampler);
    if (source->attachment) {
        ok = (!source->architecture->detach ||
              source->architecture->detach(source->attachment, ok ? err : NULL)) &&
             ok;
        pp_event_list_free(&source->attachment->events);
    }
    free(source->attachment);
    free(source);
    return ok;
}

struct pp_attachment *pp_source_attachment(struct pp_source *source)
{
    return source->attachment;
}

void *pp_source_sampler(struct pp_source *source)
{
    return source->sampler;
}
