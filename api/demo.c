#include "api/demo.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/embedded.h"
#include "base/os/clock.h"
#include "base/os/file.h"
#include "base/os/path.h"
#include "base/os/process.h"
#include "symbols/listing.h"
#include "targets/catalog.h"

#define START_TIMEOUT (10 * PP_SECOND)

extern const struct pp_embedded_file pp_demo_files[];

/* The first is for any target that has none of its own. */
static const struct scene {
    const char *target;
    const char *board_chip; /* For the board's --chip; NULL for its usual one. */
    const char *firmware;
    const char *stock_config; /* One of OpenOCD's target files, or else ... */
    const char *own_config;   /* ... one of pp_demo_files. */
    const char *events;       /* Another of those, or NULL. */
    bool by_jtag;             /* Through the board's bit-bang port, and not its ST-Link. */
} scenes[] = {
    {.target = "stm32f103", .firmware = "demo.elf", .stock_config = "target/stm32f1x.cfg"},
    {.target = "am275x",
     .board_chip = "am275x",
     .firmware = "am275x.elf",
     .own_config = "am275x",
     .events = "am275x-inputs"},
    {.target = "mpc5674f",
     .board_chip = "mpc5674f",
     .firmware = "e200-demo.elf",
     .own_config = "e200",
     .by_jtag = true},
    {.target = "mpc5676r",
     .board_chip = "mpc5676r",
     .firmware = "e200-demo.elf",
     .own_config = "e200",
     .by_jtag = true},
};

struct pp_demo {
    const struct scene *scene;
    struct pp_process *board;
    char board_path[PP_PATH_SIZE + 32], elf_path[PP_PATH_SIZE + 32];
    char folder[PP_PATH_SIZE], config_path[PP_PATH_SIZE + 32], events_path[PP_PATH_SIZE + 32];
    const char *elf_paths[2], *config_paths[2], *events_paths[2];
};

static const struct scene *find_scene(const char *target)
{
    struct pp_chip chip;
    char name[PP_CHIP_NAME_SIZE];
    bool known = target && pp_catalog_find(target, &chip, name, NULL);
    for (size_t i = 0; known && i < PP_COUNT(scenes); i++)
        if (strcmp(scenes[i].target, chip.family) == 0)
            return &scenes[i];
    return scenes;
}

static const char *embedded_text(const char *name)
{
    const struct pp_embedded_file *file = pp_demo_files;
    while (strcmp(file->name, name) != 0)
        file++;
    return file->text;
}

static bool find_files(struct pp_demo *demo, const struct pp_options *options, pp_error *err)
{
    char folder[PP_PATH_SIZE];
    if (!pp_path_of_program(folder, err))
        return false;
    snprintf(demo->board_path, sizeof demo->board_path, "%s/probeprof-sim", folder);
    bool wants_tasks = options->features.tasks || options->context.kind == PP_IN_TASK;
    bool with_rtos = wants_tasks && !demo->scene->board_chip;
    snprintf(demo->elf_path, sizeof demo->elf_path, "%s/firmware/%s", folder,
             with_rtos ? "demo-tasks.elf" : demo->scene->firmware);
    if (!pp_path_exists(demo->elf_path)) {
        char installed[PP_PATH_SIZE + sizeof PP_DATA_FROM_PROGRAM + 40];
        snprintf(installed, sizeof installed, "%s/" PP_DATA_FROM_PROGRAM "/firmware/%.24s", folder,
                 pp_path_name(demo->elf_path));
        pp_path_absolute(demo->elf_path, installed);
    }
    if (pp_path_exists(demo->board_path) && pp_path_exists(demo->elf_path))
        return true;
    pp_fail(err, PP_E_UNSUPPORTED, "the virtual board and its firmware are not in %s", folder);
    return pp_hint(err, "./scripts/demo in the source tree builds them");
}

/* Returns the port of the board's probe, or 0. */
static unsigned long start_board(struct pp_demo *demo, pp_error *err)
{
    const char *ready = demo->scene->by_jtag ? " bitbang=" : "ready stlink=";
    const char *chip = demo->scene->board_chip;
    const char *arguments[] = {demo->board_path, demo->elf_path, chip ? "--chip" : NULL, chip, NULL};
    demo->board = pp_process_start(arguments, err);
    if (!demo->board)
        return 0;
    struct pp_buffer output = {0};
    unsigned long port = 0;
    bool running = true;
    for (uint64_t end_ns = pp_now_ns() + START_TIMEOUT; running && !port && pp_now_ns() < end_ns;) {
        pp_sleep_ns(5 * PP_MS);
        running = pp_process_running(demo->board);
        pp_process_output(demo->board, &output);
        const char *line = strstr(pp_buffer_text(&output), ready);
        if (line && strchr(line, '\n'))
            port = strtoul(line + strlen(ready), NULL, 10);
    }
    if (!port)
        pp_fail(err, PP_E_IO, "the virtual board did not start: %s", pp_buffer_text(&output));
    pp_buffer_free(&output);
    return port;
}

static bool write_config(struct pp_demo *demo, unsigned long port, pp_error *err)
{
    const struct scene *scene = demo->scene;
    if (!pp_path_make_private(demo->folder, err))
        return false;
    snprintf(demo->config_path, sizeof demo->config_path, "%s/board.cfg", demo->folder);
    snprintf(demo->events_path, sizeof demo->events_path, "%s/events.ini", demo->folder);
    struct pp_buffer config = {0};
    if (scene->by_jtag)
        pp_buffer_printf(
            &config,
            "adapter driver remote_bitbang\nremote_bitbang host 127.0.0.1\nremote_bitbang port %lu\n", port);
    else
        pp_buffer_printf(&config, "source [find interface/stlink-dap.cfg]\nst-link backend tcp %lu\n", port);
    if (scene->stock_config)
        pp_buffer_printf(&config, "source [find %s]\n", scene->stock_config);
    else
        pp_buffer_printf(&config, "%s", embedded_text(scene->own_config));
    bool ok = pp_file_save(demo->config_path, config.data, config.size, err);
    pp_buffer_free(&config);
    const char *events = scene->events ? embedded_text(scene->events) : NULL;
    return ok && (!events || pp_file_save(demo->events_path, events, strlen(events), err));
}

struct pp_demo *pp_demo_start(struct pp_options *options, pp_error *err)
{
    struct pp_demo *demo = calloc(1, sizeof *demo);
    if (!demo) {
        pp_fail_memory(err);
        return NULL;
    }
    demo->scene = find_scene(options->target);
    unsigned long port = find_files(demo, options, err) ? start_board(demo, err) : 0;
    if (!port || !write_config(demo, port, err)) {
        pp_demo_end(demo);
        return NULL;
    }
    demo->elf_paths[0] = demo->elf_path;
    demo->config_paths[0] = demo->config_path;
    options->elf_paths = demo->elf_paths;
    options->probe.openocd_files = demo->config_paths;
    options->throwaway_target = true;
    demo->events_paths[0] = demo->events_path;
    if (demo->scene->events && !(options->counting.event_files && options->counting.event_files[0]))
        options->counting.event_files = demo->events_paths;
    if (!options->target)
        options->target = demo->scene->target;
    return demo;
}

void pp_demo_attached(struct pp_demo *demo)
{
    if (!demo->config_path[0])
        return;
    pp_path_remove(demo->config_path);
    pp_path_remove(demo->events_path);
    pp_path_remove(demo->folder);
    demo->config_path[0] = '\0';
}

void pp_demo_map_sources(const struct pp_demo *demo, struct pp_sources *sources)
{
    char rule[sizeof PP_FIRMWARE_SOURCES + sizeof demo->elf_path + 8];
    snprintf(rule, sizeof rule, PP_FIRMWARE_SOURCES "=%.*ssource",
             (int)(pp_path_name(demo->elf_path) - demo->elf_path), demo->elf_path);
    if (pp_path_is_folder(rule + sizeof PP_FIRMWARE_SOURCES))
        pp_sources_map(sources, rule, NULL);
}

void pp_demo_end(struct pp_demo *demo)
{
    if (!demo)
        return;
    pp_demo_attached(demo);
    pp_process_end(demo->board);
    free(demo);
}
