#include "protocols/line_code.h"

#include "base/array.h"

enum {
    NRZ_STOP_BIT = 9,
    NRZ_FRAME_BITS = 10,
    LONG_PAUSE_STEPS = 64,
    /* Manchester: the start bit's second half, and from the middle of a byte's last bit to that of the next.
     */
    START_STEPS = 1,
    BYTE_STEPS = 16,
};

/* The phase is the mean over the edges of a burst, until that would be too slow to follow the sender. */
static const double phase_gains[] = {1, 1.0 / 2, 1.0 / 3, 1.0 / 4, 1.0 / 5, 1.0 / 6};
static const double rate_gain = 1.0 / 1024;
static const double most_drift = 0.05;

void pp_line_decoder_init(struct pp_line_decoder *decoder, struct pp_line_timing timing)
{
    *decoder = (struct pp_line_decoder){.timing = timing,
                                        .per_step = 1 / timing.step_ps,
                                        .least_step_ps = timing.step_ps * (1 - most_drift),
                                        .most_step_ps = timing.step_ps * (1 + most_drift)};
}

static inline unsigned steps_to(const struct pp_line_decoder *decoder, double time_ps)
{
    double steps = (time_ps - decoder->last_ps) * decoder->per_step + 0.5;
    return steps < 1 ? 0 : steps > LONG_PAUSE_STEPS ? LONG_PAUSE_STEPS : (unsigned)steps;
}

/* Takes an edge as `steps` after the last, and learns from how far off it was. */
static inline void fit(struct pp_line_decoder *decoder, double time_ps, unsigned steps)
{
    double due_ps = decoder->last_ps + steps * decoder->timing.step_ps;
    double miss_ps = time_ps - due_ps;
    decoder->last_ps = due_ps + miss_ps * phase_gains[decoder->edges];
    decoder->edges += decoder->edges + 1 < PP_COUNT(phase_gains);
    decoder->timing.step_ps += miss_ps * rate_gain;
    decoder->steps += steps;
    decoder->totals.edges++;
    decoder->totals.squared_misses += miss_ps * miss_ps * decoder->per_step * decoder->per_step;
    decoder->totals.rising_misses += decoder->level ? miss_ps : 0;
    decoder->totals.falling_misses += decoder->level ? 0 : miss_ps;
}

static inline void begin_burst(struct pp_line_decoder *decoder, double time_ps)
{
    decoder->in_burst = true;
    decoder->last_ps = time_ps;
    decoder->edges = 1;
    decoder->steps = 0;
    decoder->bits = 0;
}

static inline void put(struct pp_line_decoder *decoder, uint32_t byte, struct pp_line_bytes *out)
{
    out->bytes[out->count] = (uint8_t)byte;
    out->times_ns[out->count++] = (uint64_t)PP_MAX(decoder->byte_ps, 0) / 1000;
    decoder->totals.bytes++;
    decoder->per_step = 1 / decoder->timing.step_ps;
}

static inline void end_nrz_frame(struct pp_line_decoder *decoder, struct pp_line_bytes *out)
{
    if (decoder->bits >> NRZ_STOP_BIT & 1 && !(decoder->bits & 1))
        put(decoder, decoder->bits >> 1, out);
    else
        decoder->totals.errors++;
    decoder->in_burst = false;
}

static inline void nrz_edge(struct pp_line_decoder *decoder, int64_t seen_ps, double time_ps,
                            struct pp_line_bytes *out)
{
    if (decoder->in_burst) {
        unsigned steps = steps_to(decoder, time_ps);
        unsigned bit = decoder->steps + steps;
        /* A fall where the stop bit should be is a start bit: the frame in hand began at a data bit. */
        if (bit < NRZ_STOP_BIT + (unsigned)decoder->level) {
            fit(decoder, time_ps, steps);
            decoder->bits ^= UINT32_MAX << bit; /* The two edges of a glitch cancel out. */
            if (bit == 0 && decoder->level)
                end_nrz_frame(decoder, out);
            return;
        }
        if (bit == NRZ_STOP_BIT)
            decoder->bits = 0;
        end_nrz_frame(decoder, out);
        if (bit == NRZ_FRAME_BITS && !decoder->level) { /* Back to back: the phase holds. */
            fit(decoder, time_ps, steps);
            decoder->in_burst = true;
            decoder->steps = decoder->bits = 0;
        }
    }
    if (decoder->level)
        return;
    if (!decoder->in_burst)
        begin_burst(decoder, time_ps);
    decoder->byte_ps = seen_ps;
}

/* A burst is a start bit, whole bytes, and a low level for a bit or more. Bits have an edge at odd steps. */
static inline void manchester_edge(struct pp_line_decoder *decoder, int64_t seen_ps, double time_ps,
                                   struct pp_line_bytes *out)
{
    if (decoder->in_burst) {
        unsigned steps = steps_to(decoder, time_ps);
        unsigned most_steps = 1 + decoder->steps % 2;
        bool may_end = decoder->level && decoder->steps > BYTE_STEPS && (decoder->steps - 1) % BYTE_STEPS < 2;
        /* Within a byte, a pulse that is a little too long or short can only be one thing. */
        if (steps <= most_steps + !may_end) {
            fit(decoder, time_ps, decoder->steps ? PP_MIN(PP_MAX(steps, 1), most_steps) : 1);
            if (decoder->steps % 2 == 0 || decoder->steps == START_STEPS)
                return;
            decoder->bits = decoder->bits >> 1 | (decoder->level ? 0 : 0x80);
            if (decoder->steps % BYTE_STEPS == START_STEPS) {
                put(decoder, decoder->bits, out);
                decoder->byte_ps = seen_ps;
            }
            return;
        }
        decoder->totals.errors += !may_end;
        decoder->in_burst = false;
    }
    if (decoder->level) {
        begin_burst(decoder, time_ps);
        decoder->byte_ps = seen_ps;
    }
}

void pp_line_decode(struct pp_line_decoder *decoder, struct pp_edges edges, struct pp_line_bytes *out)
{
    /* Local copies, since a store of a byte could change anything else as far as the compiler knows. */
    struct pp_line_decoder state = *decoder;
    struct pp_line_bytes bytes = *out;
    state.level = !edges.first_rises;
    for (size_t i = 0; i < edges.count; i++) {
        state.level = !state.level;
        double time_ps = (double)edges.times_ps[i] - (state.level ? state.timing.skew_ps : 0);
        if (state.timing.code == PP_LINE_NRZ)
            nrz_edge(&state, edges.times_ps[i], time_ps, &bytes);
        else
            manchester_edge(&state, edges.times_ps[i], time_ps, &bytes);
        state.timing.step_ps = PP_MIN(PP_MAX(state.timing.step_ps, state.least_step_ps), state.most_step_ps);
    }
    if (edges.count > 0)
        *decoder = state;
    *out = bytes;
}

void pp_line_finish(struct pp_line_decoder *decoder, int64_t end_ps, struct pp_line_bytes *out)
{
    unsigned bit = decoder->steps + steps_to(decoder, (double)end_ps);
    if (decoder->in_burst && decoder->timing.code == PP_LINE_NRZ && decoder->level && bit >= NRZ_STOP_BIT)
        end_nrz_frame(decoder, out);
    decoder->in_burst = false;
}
