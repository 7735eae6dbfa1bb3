/* soc.h: the AM275x's state, and what its parts offer each other. */
#pragma once
#include "sim/board_parts.h"
#include "sim/k3/ctset.h"
#include "sim/k3/jtag_dp.h"

enum {
    SOC_JTAG_ID = 0x0BBFE02F,
    SOC_DPIDR = 0x2BA01477,
    SOC_RAM_BASE = 0x72000000,
    SOC_RAM_BYTES = 128 * 1024,
    DSP_COUNT = 2,
    CTSET_COUNT = 3
};

enum soc_fault {
    SOC_DSP0_OFF,
    SOC_DSP1_OFF,
    SOC_OFF_READS_ZERO,
    SOC_OFF_READS_ONES,
    SOC_DSP_HALTED,
    SOC_COUNTERS_HELD,
    SOC_COUNTER_TAKEN,
    SOC_COUNTER_REPROGRAMMED,
    SOC_CTCR_STUCK,
    SOC_NO_ROUTE_A,
    SOC_NO_ROUTE_B,
    SOC_NO_LARGE_ADDRESS,
    SOC_ROUTE_B_AS_APPLICATION,
    SOC_FAULT_COUNT
};

enum route {
    ROUTE_A, /* the APB-AP */
    ROUTE_B, /* the AXI-AP */
    ROUTE_COUNT
};

struct bus_access {
    enum route route;
    uint64_t address;
    unsigned size;
    bool read;
    uint32_t value;
};

struct memory_ap {
    uint32_t csw, tar, tar_high, data_bus;
};

struct soc_audit {
    uint64_t counter_accesses[ROUTE_COUNT], bus_faults, jtag_waits;
    uint32_t ctrl_stat_at_mark;
    struct bus_access stray_writes[SIM_MAX_LISTED];
    size_t stray_write_count;
};

struct soc {
    struct guest guest;
    bool faults[SOC_FAULT_COUNT];
    uint64_t cycle;
    struct workload workload;
    struct jtag_dp dp;
    struct memory_ap aps[ROUTE_COUNT];
    struct ctset ctsets[CTSET_COUNT];
    bool r5_halted;
    struct soc_audit audit;
    uint8_t ram[SOC_RAM_BYTES];
};

/* access_ports.c */
bool soc_access_ap(struct guest *guest, unsigned ap, unsigned reg, bool read, uint32_t *data);

/* bus.c. False is a bus fault. */
bool soc_access_bus(struct soc *soc, struct bus_access *access);
void soc_note_stray_write(struct soc *soc, const struct bus_access *access);

/* ctset_registers.c */
void soc_access_ctset(struct soc *soc, struct ctset *ctset, struct bus_access *access);

/* loader.c */
bool soc_load_firmware(struct soc *soc, const char *path, struct sim_error *err);

/* truth.c */
void soc_add_truth(struct guest *guest, struct json_t *truth);
