/* `profile` writes a histogram file, whose buckets are exact over 256 KiB at most. So each window of that
 * size that holds code gets a burst of its own. All bursts are equally long, so their counts can be pooled.
 */
#include "probe/openocd/sampler.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/event.h"
#include "base/os/file.h"
#include "base/os/path.h"
#include "probe/openocd/targets.h"
#include "probe/probe.h"
#include "protocols/gmon.h"
#include "protocols/tcl_rpc.h"

enum {
    WINDOW_BYTES = 256 * 1024,
    MOST_WINDOWS = 16,
    ROUNDS_BETWEEN_SURVEYS = 8,
    LARGEST_FILE = 16 << 20,
};

/* Where one core has been seen to run. */
struct code_map {
    uint32_t windows[MOST_WINDOWS];
    size_t window_count;
    unsigned rounds_until_survey;
    bool sees_hidden; /* Some samples are 0xFFFFFFFF, which no histogram holds. */
};

struct pp_openocd_sampler {
    char folder[PP_PATH_SIZE], path[PP_PATH_SIZE + 16];
    struct pp_buffer file;
    struct code_map maps[PP_OPENOCD_MOST_TARGETS];
    struct code_map *map; /* Of the core that is being sampled. */
};

struct burst {
    struct pp_openocd_sampler *sampler;
    uint32_t *pcs; /* NULL in a survey, which only looks for windows. */
    size_t *count;
    uint32_t drawn, seen; /* Samples that OpenOCD took, and those in the histogram. */
};

struct pp_openocd_sampler *pp_openocd_sampler_new(void)
{
    return calloc(1, sizeof(struct pp_openocd_sampler));
}

void pp_openocd_sampler_free(struct pp_openocd_sampler *sampler)
{
    if (!sampler)
        return;
    if (sampler->folder[0]) {
        pp_path_remove(sampler->path);
        pp_path_remove(sampler->folder);
    }
    pp_buffer_free(&sampler->file);
    free(sampler);
}

static void add_window(struct pp_openocd_sampler *sampler, uint32_t address)
{
    uint32_t start = address & ~(uint32_t)(WINDOW_BYTES - 1);
    for (size_t i = 0; i < sampler->map->window_count; i++)
        if (sampler->map->windows[i] == start)
            return;
    if (sampler->map->window_count < MOST_WINDOWS && start + WINDOW_BYTES != 0)
        sampler->map->windows[sampler->map->window_count++] = start;
}

static void add_pcs(uint32_t *pcs, size_t *count, uint32_t pc, uint32_t repeats)
{
    for (uint32_t i = 0; i < repeats && *count < PP_PROBE_MOST_SAMPLES; i++)
        pcs[(*count)++] = pc;
}

static void take_bucket(void *context, struct pp_gmon_bucket bucket)
{
    struct burst *burst = context;
    bool lowest = burst->seen == 0;
    burst->seen += bucket.count;
    if (burst->pcs) {
        add_pcs(burst->pcs, burst->count, bucket.address, bucket.count);
        return;
    }
    /* The lowest bucket starts at a sample. Another may start just below the window that its samples are in.
     */
    add_window(burst->sampler, bucket.address + (lowest ? 0 : bucket.width - 1));
}

/* `profile` halts the core if its first read of DWT_PCSR gives 0, and resumes a core that it finds halted,
 * even at another debugger's breakpoint. So it runs only with no breakpoint, watchpoint or vector catch set.
 * `range` is "" or "LOW HIGH". */
static bool run_burst(struct burst *burst, struct pp_rpc *rpc, const char *range, pp_error *err)
{
    struct pp_openocd_sampler *sampler = burst->sampler;
    struct pp_buffer path = {0};
    pp_tcl_quote(&path, sampler->path);
    pp_path_remove(sampler->path);
    const char *log =
        pp_rpc_call(rpc, err,
                    "targets $target; if {[$target curstate] eq {running} && [string trim [bp][wp]] eq {} && "
                    "[$target read_memory 0xe000101c 32 1] != 0 && "
                    "!([$target read_memory 0xe000edfc 32 1] & 0xff1)} "
                    "{capture {profile 0 %s %s}} else {list unsafe}",
                    pp_buffer_text(&path), range);
    pp_buffer_free(&path);
    if (!log)
        return false;
    if (strcmp(log, "unsafe") == 0)
        return true;

    static const char before_count[] = "Profiling completed. ";
    const char *count = strstr(log, before_count);
    if (!count)
        return pp_fail(err, PP_E_UNSUPPORTED,
                       "OpenOCD's profile command did not say how many samples it took");
    burst->drawn = (uint32_t)strtoul(count + strlen(before_count), NULL, 10);
    if (strstr(log, "Wrote no samples"))
        return true;
    pp_buffer_clear(&sampler->file);
    if (!pp_file_load(sampler->path, LARGEST_FILE, &sampler->file, NULL) ||
        !pp_gmon_read((const uint8_t *)sampler->file.data, sampler->file.size, take_bucket, burst))
        return pp_fail(err, PP_E_UNSUPPORTED,
                       "cannot read the histogram that OpenOCD's profile command wrote");
    return true;
}

/* One burst in each window. `*drawn` is 0 if one was unsafe, which spoils the proportions. */
static bool visit_windows(struct pp_openocd_sampler *sampler, struct pp_rpc *rpc, uint32_t *pcs,
                          size_t *count, uint32_t *drawn, pp_error *err)
{
    for (size_t i = 0; i < sampler->map->window_count; i++) {
        char range[32];
        snprintf(range, sizeof range, "0x%" PRIx32 " 0x%" PRIx32, sampler->map->windows[i],
                 sampler->map->windows[i] + WINDOW_BYTES);
        struct burst burst = {.sampler = sampler, .pcs = pcs, .count = count};
        if (!run_burst(&burst, rpc, range, err))
            return false;
        *drawn = burst.drawn;
        if (!burst.drawn)
            break;
    }
    return true;
}

/* A burst over all addresses, which finds new windows, and counts the samples that have no address. */
static bool survey(struct pp_openocd_sampler *sampler, struct pp_rpc *rpc, uint32_t *hidden, pp_error *err)
{
    struct burst burst = {.sampler = sampler};
    if (!run_burst(&burst, rpc, "", err))
        return false;
    *hidden = burst.drawn - PP_MIN(burst.drawn, burst.seen);
    sampler->map->sees_hidden |= *hidden != 0;
    sampler->map->rounds_until_survey = ROUNDS_BETWEEN_SURVEYS;
    return true;
}

bool pp_openocd_sampler_take(struct pp_openocd_sampler *sampler, struct pp_rpc *rpc, size_t target,
                             uint32_t *pcs, size_t *count, pp_error *err)
{
    if (!sampler->folder[0]) {
        if (!pp_path_make_private(sampler->folder, NULL)) {
            sampler->folder[0] = '\0';
            return pp_fail(err, PP_E_UNSUPPORTED, "there is no temporary folder for OpenOCD's histogram");
        }
        snprintf(sampler->path, sizeof sampler->path, "%s/gmon.out", sampler->folder);
    }
    sampler->map = &sampler->maps[target];
    *count = 0;
    uint32_t hidden = 0;
    bool needs_survey =
        sampler->map->sees_hidden || !sampler->map->rounds_until_survey || !sampler->map->window_count;
    if (needs_survey && !survey(sampler, rpc, &hidden, err))
        return false;
    add_pcs(pcs, count, PP_PC_HIDDEN, hidden);

    uint32_t drawn = hidden;
    if (!visit_windows(sampler, rpc, pcs, count, &drawn, err))
        return false;
    if (!drawn) {
        *count = 0;
    } else if (*count < drawn) {
        /* With one window, a missing sample proves that there is another. With more it may be chance. */
        bool proven = sampler->map->window_count == 1 && !sampler->map->sees_hidden;
        sampler->map->rounds_until_survey = proven ? 0 : sampler->map->rounds_until_survey - 1;
    }
    return true;
}
