#include "api/spool.h"

#include <stdlib.h>

#include "base/event_list.h"
#include "base/os/path.h"
#include "base/os/thread.h"
#include "formats/recording.h"

/* A scratch file may be in RAM, and a live view may be left open for days. */
#define SCRATCH_LIMIT_BYTES (UINT64_C(512) << 20)

struct pp_spool {
    struct pp_lock *lock;
    struct pp_file *file;
    struct pp_recorder *recorder;
    struct pp_symbols *symbols;
    bool scratch, needs_swo, started;
    pp_error failure; /* Its code is 0 while all is well. */
};

static bool check_not_an_elf(struct pp_symbols *symbols, const char *path, pp_error *err)
{
    for (size_t i = 0; i < pp_symbols_elf_count(symbols); i++) {
        if (pp_path_same(path, pp_symbols_elf(symbols, i)->path)) {
            pp_fail(err, PP_E_ARGUMENT, "the recording would overwrite the ELF, %s", path);
            return pp_hint(err, "choose another name, such as run.ppr");
        }
    }
    return true;
}

struct pp_spool *pp_spool_new(const struct pp_options *options, struct pp_symbols *symbols, pp_error *err)
{
    const char *path = options->record_path;
    if (path && !check_not_an_elf(symbols, path, err))
        return NULL;
    struct pp_spool *spool = calloc(1, sizeof *spool);
    if (spool)
        *spool = (struct pp_spool){.lock = pp_lock_new(),
                                   .symbols = symbols,
                                   .scratch = !path,
                                   .needs_swo = options->method == PP_METHOD_SWO};
    if (!spool || !spool->lock) {
        free(spool);
        pp_fail_memory(err);
        return NULL;
    }
    spool->file = path ? pp_file_create(path, &spool->failure) : pp_file_scratch(&spool->failure);
    spool->recorder = spool->file ? pp_recorder_new(spool->file, symbols, &spool->failure) : NULL;
    if (spool->recorder || spool->scratch)
        return spool;
    pp_pass_on(err, &spool->failure);
    pp_spool_free(spool);
    return NULL;
}

void pp_spool_free(struct pp_spool *spool)
{
    if (!spool)
        return;
    pp_recorder_free(spool->recorder);
    pp_file_close(spool->file);
    pp_lock_free(spool->lock);
    free(spool);
}

static bool has_wanted_samples(const struct pp_spool *spool, const struct pp_batch *batch)
{
    for (const struct pp_event *event = batch->events; event < batch->events + batch->count; event++)
        if (spool->needs_swo ? event->kind == PP_EVENT_SWO_PC || event->kind == PP_EVENT_SWO_SLEEP
                             : pp_event_is_sample(event) || event->kind == PP_EVENT_COUNT)
            return true;
    return false;
}

static bool write_batch(struct pp_spool *spool, const struct pp_batch *batch, pp_error *err)
{
    if (spool->scratch && pp_file_size(spool->file) > SCRATCH_LIMIT_BYTES) {
        pp_fail(err, PP_E_IO, "the run has outgrown the %d MiB that a live view keeps",
                (int)(SCRATCH_LIMIT_BYTES >> 20));
        return pp_hint(err, "use `probeprof record` for long runs");
    }
    spool->started = spool->started || has_wanted_samples(spool, batch);
    return pp_recorder_add(spool->recorder, batch, err) &&
           (!spool->started || pp_file_commit(spool->file, err));
}

static bool release(struct pp_spool *spool, pp_error *err)
{
    bool ok = spool->scratch || !spool->failure.code || pp_pass_on(err, &spool->failure);
    pp_lock_release(spool->lock);
    return ok;
}

bool pp_spool_add(struct pp_spool *spool, const struct pp_batch *batch, pp_error *err)
{
    pp_lock_acquire(spool->lock);
    if (!spool->failure.code)
        write_batch(spool, batch, &spool->failure);
    return release(spool, err);
}

bool pp_spool_finish(struct pp_spool *spool, pp_error *err)
{
    pp_lock_acquire(spool->lock);
    if (!spool->failure.code && !spool->scratch)
        pp_recorder_finish(spool->recorder, &spool->failure);
    return release(spool, err);
}

static bool copy_to(struct pp_spool *spool, struct pp_file *copy, pp_error *err)
{
    pp_lock_acquire(spool->lock);
    bool ok =
        spool->failure.code ? pp_pass_on(err, &spool->failure) : pp_recorder_copy(spool->recorder, copy, err);
    pp_lock_release(spool->lock);
    return ok;
}

bool pp_spool_save(struct pp_spool *spool, const char *path, pp_error *err)
{
    if (!spool->scratch)
        return pp_fail(err, PP_E_ARGUMENT, "this run is being recorded to %s already",
                       pp_file_path(spool->file));
    struct pp_file *copy = check_not_an_elf(spool->symbols, path, err) ? pp_file_create(path, err) : NULL;
    bool ok = copy && copy_to(spool, copy, err) && pp_file_commit(copy, err);
    pp_file_close(copy);
    return ok;
}

bool pp_spool_hold(struct pp_spool *spool, struct pp_held_input *held, pp_error *err)
{
    if (!spool->scratch)
        return pp_input_hold(pp_file_path(spool->file), held, err);
    struct pp_file *copy = pp_file_scratch(err);
    if (!copy || !copy_to(spool, copy, err)) {
        pp_file_close(copy);
        return false;
    }
    *held = (struct pp_held_input){copy, pp_file_size(copy)};
    return true;
}
