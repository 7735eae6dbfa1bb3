#include "targets/k3/watch.h"

#include <inttypes.h>

#include "base/os/clock.h"

bool pp_k3_watch_poll(struct pp_k3_watch *watch, pp_error *err)
{
    const struct pp_gate *gate = watch->gate;
    struct pp_attachment *attachment = &watch->k3->attachment;
    uint64_t offset = gate->address % 4;
    uint64_t now_ns = pp_attachment_time(attachment);
    uint32_t word;
    if (!pp_k3_read(attachment->probe, pp_k3_soc_place(&watch->k3->layout, gate->address - offset), &word,
                    err))
        return false;
    if (watch->polls++) {
        watch->watched_ns += now_ns - watch->last_ns;
        watch->open_ns += watch->open ? now_ns - watch->last_ns : 0;
    }
    watch->last_ns = now_ns;
    watch->value = word >> 8 * offset & UINT32_MAX >> (32 - 8 * gate->size);
    watch->openings += !watch->open && watch->value == gate->value;
    watch->open = watch->value == gate->value;
    return true;
}

void pp_k3_watch_note_edge(struct pp_k3_watch *watch, uint64_t since_ns)
{
    watch->edges++;
    watch->blind_ns += pp_attachment_time(&watch->k3->attachment) - since_ns;
}

void pp_k3_watch_report(const struct pp_k3_watch *watch)
{
    struct pp_attachment *attachment = &watch->k3->attachment;
    const char *condition = attachment->options->counting.condition;
    if (!watch->watched_ns)
        return;
    double poll_ms = (double)watch->watched_ns / (double)(watch->polls - 1) / PP_MS;
    if (!watch->edges) {
        PP_ATTACHMENT_WARN(attachment, PP_WARN_ROUGH_GATE,
                           "%s held at %s of %" PRIu64
                           " looks, %.2g ms apart. A shorter change goes unseen, and "
                           "so does one that stays in a core's cache.",
                           condition, watch->open ? "all" : "none", watch->polls, poll_ms);
        return;
    }
    PP_ATTACHMENT_WARN(attachment, PP_WARN_ROUGH_GATE,
                       "The counts are rough: %s held for %.0f%% of the time, in %" PRIu64
                       " stretch%s of %.3g ms on average, and the counters followed each change up to about "
                       "%.2g ms late. A shorter stretch may go unseen.",
                       condition, 100 * (double)watch->open_ns / (double)watch->watched_ns, watch->openings,
                       watch->openings == 1 ? "" : "es",
                       (double)watch->open_ns / (double)watch->openings / PP_MS,
                       (double)watch->blind_ns / (double)watch->edges / PP_MS);
}
