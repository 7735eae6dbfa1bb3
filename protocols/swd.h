/* swd.h: Serial Wire Debug as bits (Arm IHI 0031, chapters B4 and B5). */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    PP_SWD_TRANSFER_BITS = 46,
    PP_SWD_IDLE_BITS = 8, /* After the last transfer, to clock it through the debug port. */
    PP_SWD_WAKE_BYTES = 40,
    PP_SWD_BATCH_BYTES = 8191,
};

/* The first three are the values of ACK. */
enum pp_swd_answer {
    PP_SWD_OK = 1,
    PP_SWD_WAIT = 2,
    PP_SWD_FAULT = 4,
    PP_SWD_SILENT = 7,
    PP_SWD_BAD_PARITY = 8,
};

struct pp_swd_transfer {
    bool ap, read;
    uint8_t address; /* 0, 4, 8 or 12. */
    uint32_t value;
};

/* What the debug port may be doing before it is spoken to. */
enum pp_swd_wake {
    PP_SWD_FROM_SWD,
    PP_SWD_FROM_JTAG,
    PP_SWD_FROM_DORMANT,
};

/* The bytes, all driven by the host, after which a debug port expects a read of DPIDR. A `target_select`
 * other than 0 picks one port of a multidrop wire. Returns their number. */
size_t pp_swd_wake(enum pp_swd_wake from, uint32_t target_select, uint8_t bytes[PP_SWD_WAKE_BYTES]);

/* Transfers for a probe that only shifts bits. Each has its data phase whatever the ACK, which the debug port
 * expects only while CTRL/STAT.ORUNDETECT is set. */
struct pp_swd_batch {
    size_t bits;
    uint8_t driven[PP_SWD_BATCH_BYTES], out[PP_SWD_BATCH_BYTES];
};

/* The caller makes sure that there is room. */
void pp_swd_batch_add(struct pp_swd_batch *batch, struct pp_swd_transfer transfer);
void pp_swd_batch_end(struct pp_swd_batch *batch);

/* The answer to a batch's transfer number `index`. `in` holds the line as the target left it after each
 * rising edge, so ACK follows the request at once. Sets `*value` after a good read. */
enum pp_swd_answer pp_swd_batch_answer(const uint8_t *in, size_t index, bool read, uint32_t *value);
