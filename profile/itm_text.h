/* itm_text.h: what the firmware printed to the ITM's stimulus ports. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    PP_TEXT_KEPT_BYTES = 256 * 1024, /* The latest, of each port. */
    PP_TEXT_PORTS = 32,              /* The first to be used. */
};

struct pp_port_text {
    unsigned port;
    const char *text; /* Valid UTF-8, with no control character but the line feed. */
    uint64_t bytes;   /* As written. */
    uint64_t omitted; /* The earliest of those, which `text` has no room for. */
    uint64_t breaks;  /* Places where some may have been lost on the way. */
    bool binary;      /* Too much of it is unprintable for it to be meant as text. */
};

struct pp_text_summary {
    struct pp_port_text ports[PP_TEXT_PORTS]; /* In order. */
    size_t count;
};

/* Makes a string of what was written, in place, as in `text` above. There must be room for a NUL after it. */
void pp_itm_text_clean(char *bytes, size_t size);
