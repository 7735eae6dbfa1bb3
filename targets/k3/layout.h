/* layout.h: where a K3 chip's counter blocks are, from the [k3] and [k3 NAME] sections of its file. */
#pragma once
#include "targets/counters/engine.h"

/* A word's place on one of the chip's buses. */
struct pp_k3_place {
    struct pp_access_port port;
    uint32_t address;
};

struct pp_k3_layout {
    uint32_t apb_port, axi_port;
    uint64_t id_address; /* Of JTAGID; 0 if it is not checked. */
    uint32_t fastest_hz; /* No block's clock is faster. */
    struct pp_k3_site {
        char name[24];
        uint64_t address;     /* In the SoC's map, for the AXI-AP; 0 if that route is not tried. */
        uint32_t apb_address; /* Likewise, for the APB-AP. */
    } sites[PP_MOST_UNITS];
    size_t site_count;
};

bool pp_k3_layout_read(struct pp_k3_layout *layout, const struct pp_chip *chip, pp_error *err);

static inline struct pp_k3_place pp_k3_soc_place(const struct pp_k3_layout *layout, uint64_t address)
{
    return (struct pp_k3_place){{.number = layout->axi_port, .upper_address = (uint32_t)(address >> 32)},
                                (uint32_t)address};
}

static inline bool pp_k3_read(struct pp_probe *probe, struct pp_k3_place place, uint32_t *word, pp_error *err)
{
    return probe->ops->select_port(probe, place.port, err) &&
           pp_probe_read_word(probe, place.address, word, err);
}
