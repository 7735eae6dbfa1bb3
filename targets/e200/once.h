/* once.h: requests to one core's OnCE port, behind the chip's JTAG controller (JTAGC).
 *
 * The JTAGC decodes a OnCE command that reaches it by mistake, and takes a resume for CLAMP, which resets the
 * chip. So no request relies on who owns the port: each takes it back and selects its core afresh, and leaves
 * a command in force under which a data scan does nothing. */
#pragma once
#include "probe/jtag.h"
#include "targets/e200/registers.h"

enum {
    PP_ONCE_MOST_SCANS = 320
};

/* What the port says of its core. */
struct pp_once_status {
    uint32_t osr, once_id, nexus_status;
};

struct pp_once {
    struct pp_probe *probe;
    unsigned jtagc_bits, opcode;

    struct pp_jtag_scan scans[PP_ONCE_MOST_SCANS];
    struct pp_once_result {
        uint32_t *words;
        size_t count;
    } results[PP_ONCE_MOST_SCANS];
    size_t count;
    bool overfull;
};

/* Asks the JTAGC for its IDCODE, and measures its IR; `*ir_bits` is 0 where that cannot be done. `reset`
 * first brings the TAP from any state through Test-Logic-Reset, which ends external debug mode. */
bool pp_once_identify(struct pp_once *once, bool reset, uint32_t *idcode, unsigned *ir_bits, pp_error *err);

/* Whether the opcode leads to an IR as long as OnCE's. One that selects nothing leaves the port with the
 * JTAGC, whose IR scans would pass for the OSR of a sleeping core. A server cannot tell, and says yes. */
bool pp_once_is_reached(struct pp_once *once, bool *reached, pp_error *err);

/* Gives the port back to the JTAGC. */
bool pp_once_leave(struct pp_once *once, pp_error *err);

/* Starts a request, and drops one that was not sent. The calls below add to it; what they read is stored by
 * pp_once_send. */
void pp_once_begin(struct pp_once *once);
bool pp_once_send(struct pp_once *once, pp_error *err);

/* Selects the core again, before a command that the JTAGC must never get. */
void pp_once_reselect(struct pp_once *once);

/* `osr` may be NULL, and gets nothing through a server. */
void pp_once_command(struct pp_once *once, unsigned command, uint32_t *osr);

/* `out` may be NULL, for zeros. `in` gets the first `in_words`. */
void pp_once_data(struct pp_once *once, unsigned bits, const uint32_t *out, uint32_t *in, size_t in_words);

void pp_once_idle(struct pp_once *once, unsigned clocks);
void pp_once_read(struct pp_once *once, unsigned number, uint32_t *value);
void pp_once_write(struct pp_once *once, unsigned number, uint32_t value);

/* These follow the command ONCE_NEXUS. */
void pp_once_nexus_read(struct pp_once *once, unsigned index, uint32_t *value);
void pp_once_nexus_write(struct pp_once *once, unsigned index, uint32_t value);

void pp_once_ask_status(struct pp_once *once, struct pp_once_status *status);

/* The OSR. Through a server, only its fixed bits and OSR_DEBUG can be made out. */
uint32_t pp_once_osr(const struct pp_once *once, const struct pp_once_status *status);

/* A request for nothing but the OSR. */
bool pp_once_look(struct pp_once *once, uint32_t *osr, pp_error *err);

static inline bool pp_osr_answers(uint32_t osr)
{
    return (osr & OSR_FIXED_BITS) == OSR_FIXED_VALUE;
}

static inline bool pp_osr_is_halted(uint32_t osr)
{
    return pp_osr_answers(osr) && osr & OSR_DEBUG;
}
