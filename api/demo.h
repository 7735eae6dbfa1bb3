/* demo.h: the virtual board, running its demo firmware, and an OpenOCD config that reaches it. */
#pragma once
#include "api/options.h"

struct pp_demo;

/* Starts the board, and points `options` at it. They are valid until pp_demo_end. */
struct pp_demo *pp_demo_start(struct pp_options *options, pp_error *err);

/* OpenOCD has read its config: removes the file, so that even a kill leaves nothing behind. */
void pp_demo_attached(struct pp_demo *demo);

/* NULL is harmless. */
void pp_demo_end(struct pp_demo *demo);

struct pp_sources;

/* An installed demo has its firmware's sources beside the ELF, and not where they were compiled. */
void pp_demo_map_sources(const struct pp_demo *demo, struct pp_sources *sources);
