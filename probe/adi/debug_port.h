/* debug_port.h: finds an Arm debug port, keeps it powered, and recovers from what goes wrong on the wire.
 *
 * Nothing here resets or halts the chip. Each operation first connects if the port is not known to answer. */
#pragma once
#include "probe/adi/engine.h"

enum {
    PP_MOST_DROPS = 8
};

/* One debug port on the wire. */
struct pp_drop {
    uint32_t target_select;
    bool powered;           /* By us. */
    uint32_t found_control; /* CTRL/STAT before that. */
};

/* Start with the first four members, and zeros. */
struct pp_debug_port {
    struct pp_engine *engine;
    uint32_t target_selects[PP_MOST_DROPS];              /* To try if nothing else answers; the rest are 0. */
    bool (*between_tries)(void *context, pp_error *err); /* For work that cannot wait. May be NULL. */
    void *context;

    struct pp_drop drops[PP_MOST_DROPS];
    size_t drop_count, drop; /* None until a port has answered. */
    bool connected;
    uint32_t id, target_id;

    bool knows_upper; /* What the upper word of TAR holds, in that access port. */
    uint32_t upper_port, upper_address;

    bool refused; /* The last failure was the chip's answer to the access, and not the wire's fault. */
    unsigned power_losses, wire_errors;
    size_t safe_words; /* The longest read that is worth trying after an error; 0 for any. */
};

bool pp_debug_port_connect(struct pp_debug_port *port, pp_error *err);

/* Turns to another debug port of a multidrop wire. After a failure the former one is still in use. */
bool pp_debug_port_select(struct pp_debug_port *port, uint32_t target_select, pp_error *err);

/* A register of an access port, or of PP_DEBUG_PORT. */
bool pp_debug_port_access(struct pp_debug_port *port, uint32_t number, uint32_t offset, bool read,
                          uint32_t *value, pp_error *err);

/* Reads at least one word, and drops from `read` those that it has read. */
bool pp_debug_port_read_some(struct pp_debug_port *port, const struct pp_mem_ap *memory, struct pp_read *read,
                             pp_error *err);
bool pp_debug_port_write(struct pp_debug_port *port, const struct pp_mem_ap *memory, uint32_t address,
                         uint32_t value, unsigned size, pp_error *err);

/* Puts CTRL/STAT back on each debug port that still answers. */
void pp_debug_port_release(struct pp_debug_port *port);
