/* line_code.h: from the edges on an SWO pin to its bytes, in NRZ (a UART, 8N1) or Manchester.
 *
 * Both follow the sender's clock, in phase and in rate, so that an edge that the analyser saw a sample early
 * or late does not move the bits after it. Any split of the edges into pieces gives the same bytes. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum pp_line_code {
    PP_LINE_NRZ,
    PP_LINE_MANCHESTER,
};

struct pp_line_timing {
    enum pp_line_code code;
    double step_ps; /* Edges are whole steps apart: a bit in NRZ, half a bit in Manchester. */
    double skew_ps; /* How much later rising edges are seen than falling ones, as a threshold makes them. */
};

/* The level changes at each of these times, which do not decrease. */
struct pp_edges {
    const int64_t *times_ps;
    size_t count;
    bool first_rises;
};

struct pp_line_totals {
    uint64_t bytes, errors;
    uint64_t edges;        /* Of those that were fitted to the steps, which the sums are over. */
    double squared_misses; /* In steps. */
    double rising_misses, falling_misses; /* In picoseconds. */
};

struct pp_line_decoder {
    struct pp_line_timing timing; /* The step follows the sender. */
    struct pp_line_totals totals;

    double least_step_ps, most_step_ps;
    double per_step; /* Renewed with each byte, so that no edge waits for a division. */
    double last_ps;  /* Where the latest edge should have been. */
    int64_t byte_ps; /* Where the byte in hand began. */
    unsigned steps;  /* From the start bit to the latest edge. */
    unsigned edges;  /* That the phase rests on. */
    uint32_t bits;
    bool in_burst, level;
};

/* Each must have room for as many bytes as there are edges, and one more. */
struct pp_line_bytes {
    uint8_t *bytes;
    uint64_t *times_ns;
    size_t count;
};

void pp_line_decoder_init(struct pp_line_decoder *decoder, struct pp_line_timing timing);
void pp_line_decode(struct pp_line_decoder *decoder, struct pp_edges edges, struct pp_line_bytes *out);

/* The level stayed as it was until `end_ps`, and nothing is known after that. */
void pp_line_finish(struct pp_line_decoder *decoder, int64_t end_ps, struct pp_line_bytes *out);

static inline double pp_line_baud(struct pp_line_timing timing)
{
    return 1e12 / timing.step_ps / (timing.code == PP_LINE_MANCHESTER ? 2 : 1);
}

static inline const char *pp_line_code_name(enum pp_line_code code)
{
    return code == PP_LINE_MANCHESTER ? "Manchester" : "NRZ";
}
