/* probe.h: the one interface to a debug probe. One thread uses a probe at a time.
 *
 * An operation fails with PP_E_TARGET when the chip did not answer or refused the access, which may pass, and
 * with PP_E_PROBE when the probe itself is gone. None resets the core, and only `snapshot` halts it. */
#pragma once
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/buffer.h"
#include "base/error.h"

enum {
    PP_PROBE_CLOCKS_PER_READ = 46, /* On the SWD wire. */
    PP_PROBE_MOST_WORDS = 1024,    /* In one call of read, read_list or read_repeated. */
    PP_PROBE_MOST_SAMPLES = 4096,  /* From one call of sample_pcs. */
};

/* In an error's message, between the core and the cause. */
#define PP_MAY_BE_HALTED "may be LEFT HALTED: "

/* What other users of the probe have done or seen. */
enum pp_probe_news {
    PP_NEWS_RESET = 1,
    PP_NEWS_HALT = 2,
};

/* A way into one of the chip's buses. */
struct pp_access_port {
    uint32_t target_select; /* The debug port's TARGETSEL value on a multidrop wire; else 0. */
    uint32_t number;        /* On an ADIv6 debug port, its address. */
    uint32_t upper_address; /* Bits 63:32 of every address, on a port with large addresses; else 0. */
};

struct pp_probe_info {
    char name[96];      /* "ST-Link V2J37 via OpenOCD 0.12.0" */
    char identity[320]; /* The same whenever this probe is reached this way. */
    char advice[200];   /* What would make it work better; "" if nothing. */
    uint32_t target_millivolts;
    bool knows_voltage;
    uint32_t debug_port_id;     /* DPIDR; 0 if unknown. */
    uint32_t target_id;         /* TARGETID; 0 if unknown. */
    struct pp_access_port port; /* The one in use: at first, that of the first Cortex-M. */
    uint32_t rom_table;         /* Its address; 0 if unknown. */
    uint32_t wire_hz;           /* 0 if unknown. */
    bool uses_jtag;             /* So the SWO pin carries TDO. False if unknown. */
    bool block_reads;           /* Repeated reads follow each other on the wire, not one to a round trip. */

    uint32_t swo_usual_baud; /* The fastest that it carries safely; 0 if it cannot capture SWO. */
    char swo_obstacle[160];  /* Why it cannot. */
    uint32_t swo_buffer_bytes;
    bool swo_shared;      /* Someone else is capturing, at `swo_usual_baud`, which must not change. */
    char swo_advice[240]; /* What to check if SWO is silent or garbled; "" if the probe's own pin takes it. */

    uint64_t opening_halt_ns; /* For how long, at most, opening the probe halted the core. */
    unsigned
        stop_round_trips; /* For how many of its shortest reads a snapshot stops the core, stacks apart. */
    bool server_resumes;  /* A snapshot is finished even if this process is killed. */
};

struct pp_probe;
struct pp_jtag_scan;
struct pp_snapshot;
struct pp_snapshot_plan;
struct pp_traffic;

struct pp_probe_ops {
    void (*close)(struct pp_probe *probe);

    /* Words at consecutive addresses; at the listed addresses; and at one address again and again. */
    bool (*read)(struct pp_probe *probe, uint32_t address, uint32_t *words, size_t count, pp_error *err);
    bool (*read_list)(struct pp_probe *probe, const uint32_t *addresses, uint32_t *words, size_t count,
                      pp_error *err);
    bool (*read_repeated)(struct pp_probe *probe, uint32_t address, uint32_t *words, size_t count,
                          pp_error *err);

    /* `size` is 1, 2 or 4 bytes. */
    bool (*write)(struct pp_probe *probe, uint32_t address, uint32_t value, unsigned size, pp_error *err);

    /* Optional: a long burst of DWT_PCSR samples, in no order, by a server's own sampler. Nothing drains SWO
     * meanwhile. `*count` may be 0. PP_E_UNSUPPORTED if it does not work here. */
    bool (*sample_pcs)(struct pp_probe *probe, uint32_t *pcs, size_t *count, pp_error *err);

    /* Optional: stops a Cortex-M, reads its registers and stacks, and resumes it. See snapshot.h. */
    bool (*snapshot)(struct pp_probe *probe, const struct pp_snapshot_plan *plan,
                     struct pp_snapshot *snapshot, pp_error *err);

    /* The next three are needed only where `swo_usual_baud` is set. A receiver that goes away clears that. */

    /* Starts capturing NRZ from a pin that runs at `*baud`, which is the trace clock over `divider`, and
     * sets `*baud` to the receiver's real rate. PP_E_UNSUPPORTED if the rate is refused. The TPIU is set up
     * already; a server may write the same settings again. */
    bool (*swo_start)(struct pp_probe *probe, uint32_t *baud, uint32_t divider, pp_error *err);

    /* Also ends a capture that a killed run left. Harmless if there is none. */
    bool (*swo_stop)(struct pp_probe *probe, pp_error *err);

    /* Appends the bytes captured since the last call. Sets `*overran` if the probe may have dropped some. */
    bool (*swo_read)(struct pp_probe *probe, struct pp_buffer *bytes, bool *overran, pp_error *err);

    /* Optional: asks a server to capture at `baud` for the clients of its own SWO port; 0 ends that. */
    bool (*swo_serve)(struct pp_probe *probe, uint32_t baud, pp_error *err);

    /* Lets time pass, and keeps draining SWO. */
    bool (*wait)(struct pp_probe *probe, uint64_t ns, pp_error *err);

    /* The clock that `wait` and the probe's users go by. */
    uint64_t (*now_ns)(struct pp_probe *probe);

    /* Optional: the enum pp_probe_news bits since the last call. */
    unsigned (*take_news)(struct pp_probe *probe);

    /* Optional: one attempt to reach a chip that has stopped answering. */
    bool (*reconnect)(struct pp_probe *probe, pp_error *err);

    /* Optional: sends later accesses through another port, and updates `port` and `rom_table`. It is cheap.
     * PP_E_UNSUPPORTED if this probe cannot reach that port. */
    bool (*select_port)(struct pp_probe *probe, struct pp_access_port port, pp_error *err);

    /* Optional: the core runs at `core_hz`, or at an unknown clock if that is 0. Unless the user has fixed
     * the wire's clock, the driver picks the fastest that reads back correctly, up to a sixth of the core's.
     */
    bool (*tune_wire)(struct pp_probe *probe, uint32_t core_hz, pp_error *err);

    /* Optional: from now reads see what the core has written to its data cache. PP_E_UNSUPPORTED if not. */
    bool (*use_cache)(struct pp_probe *probe, pp_error *err);

    /* Only on a probe opened with `jtag_only`: one clock for each bit of `tms` and `tdi`, least significant
     * first, with nothing added. `tdo` gets what the chip drove before each rising edge. */
    bool (*jtag_shift)(struct pp_probe *probe, const uint8_t *tms, const uint8_t *tdi, uint8_t *tdo,
                       size_t bits, pp_error *err);

    /* In place of jtag_shift, on a server that makes whole scans itself. Callers use jtag.h for both. */
    bool (*jtag_scan)(struct pp_probe *probe, struct pp_jtag_scan *scans, size_t count, pp_error *err);
};

/* A driver's own struct begins with this. */
struct pp_probe {
    const struct pp_probe_ops *ops;
    struct pp_probe_info info;
    /* Set before closing, so that SWO goes on: the debug port stays powered, and is not switched back to
     * JTAG, which would take the pin for TDO. */
    bool keeps_trace_running;
    /* The debug port was found as an earlier run had left it, so closing powers it down. */
    bool found_left_over;
    struct pp_traffic *traffic; /* Set by pp_traffic_tap. */
};

struct pp_probe_options {
    const char *spec;                 /* As given to --probe; NULL means "auto". */
    const char *const *openocd_files; /* Start an OpenOCD with these; ended by NULL. May be NULL. */
    const uint32_t
        *target_selects; /* Multidrop debug ports to try if nothing else answers; ended by 0. May be NULL. */
    /* Open on this port: no core is looked for, and no other access port is touched. May be NULL. */
    const struct pp_access_port *port;
    uint32_t wire_hz;                   /* 0 leaves the choice to the driver. */
    bool allow_halt;                    /* On opening. The core is then resumed at once. */
    uint64_t max_halt_ns;               /* 0: no limit. */
    void (*announce)(const char *text); /* Tells the user of a halt before it happens. May be NULL. */
    const atomic_bool *hurry;           /* Once set, a busy server is no longer waited for. May be NULL. */
    struct pp_traffic *traffic;         /* Is told all that passes. May be NULL. */
    /* Not one clock is sent on opening, and never SWD. The probe has only close, wait, now_ns and its JTAG.
     * PP_E_UNSUPPORTED if it has no raw JTAG. */
    bool jtag_only;
    unsigned jtag_ir_bits; /* With `jtag_only`: the IR length that a server must be configured with. */
};

/* Attaches without a reset, and without a halt unless one is allowed. A started OpenOCD lives no longer than
 * the calling thread. */
struct pp_probe *pp_probe_open(const struct pp_probe_options *options, pp_error *err);

/* NULL is harmless. */
static inline void pp_probe_close(struct pp_probe *probe)
{
    if (probe)
        probe->ops->close(probe);
}

static inline bool pp_probe_read_word(struct pp_probe *probe, uint32_t address, uint32_t *word, pp_error *err)
{
    return probe->ops->read(probe, address, word, 1, err);
}

static inline bool pp_probe_write_word(struct pp_probe *probe, uint32_t address, uint32_t word, pp_error *err)
{
    return probe->ops->write(probe, address, word, 4, err);
}

/* The `now_ns` of a probe that goes by this computer's clock. */
uint64_t pp_probe_host_now_ns(struct pp_probe *probe);

static inline uint64_t pp_probe_now_ns(struct pp_probe *probe)
{
    return probe->ops->now_ns(probe);
}
