/* source.h: an attached chip of any architecture, as a source of events. It runs on the caller's thread, a
 * step at a time, and goes by the probe's clock alone. architecture.h is the other side of it. */
#pragma once
#include "base/event.h"
#include "probe/probe.h"
#include "symbols/symbols.h"
#include "targets/core_choice.h"
#include "targets/cortex_m/capture.h"
#include "targets/counters/request.h"

/* Zero is every field's default. What it points to must outlive the source. */
struct pp_source_options {
    const char *target;         /* NULL to identify the chip, which must then be a Cortex-M. */
    struct pp_symbols *symbols; /* May be NULL. */
    struct pp_core_choice cores;
    bool take_swo_pin;
    bool journal_on_disk;
    bool attach_only; /* Nothing is sampled or counted, and no step may be taken. */
    uint64_t seed;
    uint64_t duration_ns; /* After this long the caller will finish. 0 if unknown. */

    enum pp_method method;
    uint32_t clock_hz, baud, samples_per_s;
    struct pp_count_request counting;
    struct pp_feature_request features;

    bool allow_halt, allow_interrupt;
    uint64_t max_halt_ns; /* 0: no limit. */
    /* Tells the user, while attaching, what is about to be done to the target. May be NULL. */
    void (*announce)(const char *text);
};

struct pp_source;

/* Refuses an ELF that the target cannot run. `target` may be NULL. */
bool pp_source_check_elf(const char *target, const struct pp_elf_identity *elf, pp_error *err);

/* False only for a known target that gives no PC samples. */
bool pp_source_gives_samples(const char *target);

/* Refuses what can be refused without a probe, such as an unknown target, or events that the chip does not
 * have. Then says how the probe must be opened; `probe` may point to `port` after. */
bool pp_source_plan(const struct pp_source_options *options, struct pp_probe_options *probe,
                    struct pp_access_port *port, pp_error *err);

/* Halts nothing. The run's time starts when it returns. `probe` must outlive the source. */
struct pp_source *pp_source_attach(struct pp_probe *probe, const struct pp_source_options *options,
                                   pp_error *err);

/* Works for some tens of milliseconds, and gives `sink` at least one batch. A target that is reset, halted or
 * gone is a gap in the events, not a failure. */
bool pp_source_step(struct pp_source *source, struct pp_sink sink, pp_error *err);

/* Gives `sink` the last events. Call it after a failed step too. */
bool pp_source_finish(struct pp_source *source, struct pp_sink sink, pp_error *err);

/* Puts back what was changed, and frees the source even if that fails. NULL is harmless. */
bool pp_source_detach(struct pp_source *source, pp_error *err);

/* For checks that know the architecture. The sampler is NULL if no samples are taken. */
struct pp_attachment *pp_source_attachment(struct pp_source *source);
void *pp_source_sampler(struct pp_source *source);
