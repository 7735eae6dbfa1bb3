/* architecture.h: what a kind of core gives to source.c. A new one is a folder and a line in architectures.c.
 *
 * The calls of a run, in order: prepare_probe; attach; the sampler's start and the counter engine's open;
 * then, on the capture thread, their steps in turn; their finish and close; the sampler's free; detach. */
#pragma once
#include "base/event_list.h"
#include "base/warning.h"
#include "targets/chip.h"
#include "targets/source.h"

/* An attached chip. An architecture's own struct begins with this. source.c fills it in, and then calls
 * attach. */
struct pp_attachment {
    struct pp_probe *probe;
    const struct pp_source_options *options;
    struct pp_chip chip; /* All zeros if no target was named. */
    char target_name[PP_CHIP_NAME_SIZE];
    bool sampling; /* The architecture's sampler runs. */

    /* Anyone may add settings, warnings and halts here; each step sends them on. */
    struct pp_event_list events;
    uint64_t start_ns; /* By the probe's clock. */
};

/* The time since the start of the run. */
static inline uint64_t pp_attachment_time(struct pp_attachment *attachment)
{
    return pp_probe_now_ns(attachment->probe) - attachment->start_ns;
}

#define PP_ATTACHMENT_WARN(attachment, code, ...)                                                         \
    pp_event_list_add_text(&(attachment)->events, PP_EVENT_WARNING, pp_attachment_time(attachment), code, \
                           __VA_ARGS__)

/* To be called before the first stop, from attach, start or open. Refuses without --allow-halt, and if
 * `halt_ns` is over --max-halt; else tells the user. `purpose` is a subject, like "reading the counters", and
 * `risk` a sentence or NULL. */
bool pp_attachment_permit_halts(struct pp_attachment *attachment, const char *purpose, uint64_t halt_ns,
                                const char *risk, pp_error *err);

/* Reports one stop of a core. */
void pp_attachment_note_halt(struct pp_attachment *attachment, unsigned core, uint64_t halted_ns);

struct pp_counted_event;

struct pp_sampler_ops {
    /* `trigger` is NULL for samples by time. Otherwise a sample is due after each
     * `options->counting.sample_period` of that event, and no counter engine runs. */
    void *(*start)(struct pp_attachment *attachment, const struct pp_counted_event *trigger, pp_error *err);

    /* As pp_source_step and pp_source_finish. A sampler may give `sink` batches of its own, or ignore it and
     * add its events, in time order, to the attachment's. */
    bool (*step)(void *sampler, struct pp_sink sink, pp_error *err);
    bool (*finish)(void *sampler, struct pp_sink sink, pp_error *err);

    /* Does not touch the target. */
    void (*free)(void *sampler);

    bool takes_trigger;
};

/* A line of `doctor`. It comes zeroed. */
struct pp_finding {
    const char *name;
    char text[400];
    const char *remedy; /* NULL if all is well. */
};

struct pp_architecture {
    const char *name;  /* The value of `architecture` in a chip file's [chip]. */
    const char *title; /* "an e200", for messages. */

    /* The ELF files that it runs. Without --target, only those of a Cortex-M are taken, so that no other chip
     * is ever spoken to by guesswork. */
    uint16_t elf_machine; /* 0: any. */
    bool big_endian;

    /* Optional. Reads the chip's own keys (pp_chip_read_own_keys) and fails if they are wrong. Sets what the
     * probe needs: `jtag_only`, or a `port`, for which `port` is the storage. */
    bool (*prepare_probe)(const struct pp_chip *chip, struct pp_probe_options *probe,
                          struct pp_access_port *port, pp_error *err);

    /* Of the struct that begins with a pp_attachment. source.c allocates it, zeroed, and frees it. */
    size_t attachment_size;

    /* Identifies the chip, refuses a locked one, and deals with what a killed run left. Adds the setting
     * PP_SETTING_CORE; source.c adds the target, the probe and the regions of a named chip. */
    bool (*attach)(struct pp_attachment *attachment, pp_error *err);

    /* Optional. Puts back whatever is still changed, and leaves the cores running. Also called after a failed
     * attach. */
    bool (*detach)(struct pp_attachment *attachment, pp_error *err);

    /* Optional: what `doctor` says of the attached chip, by index. False past the last. */
    bool (*examine)(struct pp_attachment *attachment, size_t index, struct pp_finding *finding);

    const struct pp_sampler_ops *sampler;     /* NULL if it gives no PC samples. */
    const struct pp_counter_engine *counters; /* NULL if it counts nothing. */
};

/* By index; NULL past the last. The first is the Cortex-M. */
const struct pp_architecture *pp_architecture(size_t index);

/* NULL, with an error, if the chip's file names one that this build lacks. */
const struct pp_architecture *pp_architecture_of(const struct pp_chip *chip, pp_error *err);
