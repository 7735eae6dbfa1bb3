/* firmware.h: the user's description of the firmware: its ELF files and its named regions. */
#pragma once
#include "api/options.h"
#include "base/event_list.h"

/* Whether a live run will have PCs to name. */
bool pp_firmware_is_needed(const struct pp_options *options);

/* For a live run: the files must be for a core that can be sampled. */
struct pp_symbols *pp_firmware_load(const struct pp_options *options, pp_error *err);

/* For reading `input_path`. If code is wanted and the user names no ELF, a recording's own are taken if they
 * are still on disk and unchanged, which adds instructions to what it holds itself. */
struct pp_symbols *pp_firmware_load_for(const char *input_path, const struct pp_options *options,
                                        pp_error *err);

/* Whether the file begins like an ELF. */
bool pp_firmware_is_elf(const char *path);

/* Checks the regions, and adds an event for each. */
bool pp_firmware_regions(const struct pp_options *options, struct pp_event_list *events, pp_error *err);
