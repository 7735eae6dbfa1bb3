#include "profile/load_history.h"

#include "base/array.h"

enum {
    BIN_NS = 500 * 1000 * 1000,
    RING_SIZE = PP_LOAD_HISTORY + 1,
};

void pp_load_history_add(struct pp_load_history *history, uint64_t time_ns, const struct pp_load_bin *more)
{
    uint64_t index = PP_MAX(time_ns / BIN_NS, history->newest);
    for (uint64_t i = 0; i < index - history->newest && i < RING_SIZE; i++)
        history->bins[(index - i) % RING_SIZE] = (struct pp_load_bin){0};
    history->newest = index;

    struct pp_load_bin *bin = &history->bins[index % RING_SIZE];
    bin->swo_awake += more->swo_awake;
    bin->swo_total += more->swo_total;
    bin->unclocked_s += more->unclocked_s;
    bin->polled_awake += more->polled_awake;
    bin->polled_total += more->polled_total;
}

static double load_of(const struct pp_load_bin *bin, double weight_per_s, bool prefer_polled)
{
    double swo_total = bin->swo_total + bin->unclocked_s * weight_per_s;
    if (bin->polled_total > 0 && (prefer_polled || swo_total <= 0))
        return bin->polled_awake / bin->polled_total;
    return swo_total > 0 ? bin->swo_awake / swo_total : -1;
}

void pp_load_history_read(const struct pp_load_history *history, uint64_t now_ns, double weight_per_s,
                          bool prefer_polled, struct pp_summary *summary)
{
    uint64_t end = now_ns / BIN_NS;
    summary->load_history_count = (size_t)PP_MIN(end, PP_LOAD_HISTORY);
    for (size_t i = 0; i < summary->load_history_count; i++) {
        uint64_t index = end - summary->load_history_count + i;
        const struct pp_load_bin *bin = &history->bins[index % RING_SIZE];
        summary->load_history[i] =
            index <= history->newest ? (float)load_of(bin, weight_per_s, prefer_polled) : -1;
    }
}
