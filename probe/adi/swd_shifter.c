#include "probe/adi/swd_shifter.h"

#include <string.h>

#include "base/array.h"
#include "probe/adi/registers.h"

enum {
    WARY_TRANSFERS = 20000,
    WARY_BATCH = 12, /* All that follows a WAIT is shifted in vain, so batches stay short. */
    MOST_FRUITLESS_BATCHES = 8,
};

enum role {
    ASKED,    /* The caller's next transfer. */
    COLLECTS, /* A read of RDBUFF, for the result of a posted read. */
    CLEARS,   /* A write of ABORT. */
};

struct job {
    struct pp_swd_transfer *transfers;
    size_t count, next;
    bool posted;  /* The transfer before `next` is a read whose result is still to come. */
    bool overrun; /* ABORT must be written before anything else. */
};

static bool is_posted(const struct pp_swd_transfer *transfer)
{
    return transfer->ap && transfer->read;
}

static size_t planned(const struct pp_swd_shifter *shifter)
{
    return shifter->batch.bits / PP_SWD_TRANSFER_BITS;
}

static void plan(struct pp_swd_shifter *shifter, enum role role, const struct pp_swd_transfer *asked)
{
    const struct pp_swd_transfer collect = {.read = true, .address = DP_RDBUFF};
    const struct pp_swd_transfer clear = {.address = DP_ABORT, .value = ABORT_CLEAR_OVERRUN};
    shifter->brings_data |=
        role == COLLECTS || (role == ASKED && asked->read && (asked->ap || asked->address == DP_RDBUFF));
    shifter->roles[planned(shifter)] = (uint8_t)role;
    pp_swd_batch_add(&shifter->batch, role == ASKED ? *asked : role == COLLECTS ? collect : clear);
}

/* How many reads of one register come next. */
static size_t run_length(const struct job *job)
{
    const struct pp_swd_transfer *first = &job->transfers[job->next];
    size_t length = 0;
    while (job->next + length < job->count && is_posted(&first[length]) &&
           first[length].address == first->address)
        length++;
    return length;
}

/* In a run, a refused read is made good by the one after it. So ABORT follows each, and a WAIT costs only its
 * own transfer. The write also gives a slow bus time. */
static void plan_wary_run(struct pp_swd_shifter *shifter, const struct job *job, size_t length, size_t room)
{
    for (size_t i = 0; i < length && planned(shifter) + 2 <= room; i++) {
        plan(shifter, ASKED, &job->transfers[job->next]);
        plan(shifter, CLEARS, NULL);
    }
}

static void plan_in_order(struct pp_swd_shifter *shifter, const struct job *job, size_t room)
{
    bool posted = job->posted;
    for (size_t i = job->next; planned(shifter) < room && (posted || i < job->count);) {
        if (posted && (i == job->count || !is_posted(&job->transfers[i]))) {
            plan(shifter, COLLECTS, NULL);
            posted = false;
        } else {
            plan(shifter, ASKED, &job->transfers[i]);
            posted = is_posted(&job->transfers[i++]);
        }
    }
}

/* Returns the number of transfers in the batch. */
static size_t plan_batch(struct pp_swd_shifter *shifter, const struct job *job)
{
    size_t room = (shifter->most_bytes * 8 - PP_SWD_IDLE_BITS) / PP_SWD_TRANSFER_BITS;
    size_t run = shifter->wary_for ? run_length(job) : 0;
    shifter->batch.bits = 0;
    shifter->brings_data = false;
    if (job->overrun)
        plan(shifter, CLEARS, NULL);
    if (run > 2)
        plan_wary_run(shifter, job, run, room);
    else
        plan_in_order(shifter, job, shifter->wary_for ? PP_MIN(room, WARY_BATCH) : room);
    size_t count = planned(shifter);
    pp_swd_batch_end(&shifter->batch);
    return count;
}

static enum pp_swd_answer take_answer(const struct pp_swd_shifter *shifter, struct job *job, size_t index)
{
    enum role role = shifter->roles[index];
    struct pp_swd_transfer *asked = &job->transfers[job->next];
    uint32_t value = 0;
    enum pp_swd_answer answer =
        pp_swd_batch_answer(shifter->in, index, role == COLLECTS || (role == ASKED && asked->read), &value);
    if (answer != PP_SWD_OK)
        return answer;
    if (role == CLEARS) {
        job->overrun = false;
        return answer;
    }
    if (job->posted)
        asked[-1].value = value;
    else if (asked->read && !asked->ap)
        asked->value = value;
    job->posted = role == ASKED && is_posted(asked);
    job->next += role == ASKED;
    return answer;
}

/* A WAIT is no failure here: the job says where to go on. */
static enum pp_outcome take_answers(struct pp_swd_shifter *shifter, struct job *job, size_t count)
{
    shifter->wary_for -= PP_MIN(shifter->wary_for, count);
    for (size_t i = 0; i < count; i++) {
        enum pp_swd_answer answer = take_answer(shifter, job, i);
        if (answer == PP_SWD_OK)
            continue;
        if (answer != PP_SWD_WAIT)
            return pp_swd_outcome(answer);
        shifter->wary_for = WARY_TRANSFERS;
        job->overrun = true;
        if (i + 1 < count && shifter->roles[i + 1] != CLEARS)
            break;
    }
    return PP_OUTCOME_OK;
}

static enum pp_outcome transfer(void *context, struct pp_swd_transfer *transfers, size_t count, size_t *done,
                                pp_error *err)
{
    struct pp_swd_shifter *shifter = context;
    const struct pp_swd_batch *batch = &shifter->batch;
    struct job job = {.transfers = transfers, .count = count};
    enum pp_outcome outcome = PP_OUTCOME_OK;
    unsigned fruitless = 0;
    while (outcome == PP_OUTCOME_OK && (job.next < count || job.posted)) {
        size_t before = job.next;
        size_t batch_count = plan_batch(shifter, &job);
        outcome = shifter->shift(shifter->context, batch->driven, batch->out, shifter->in, batch->bits, err)
                      ? take_answers(shifter, &job, batch_count)
                      : PP_OUTCOME_ERROR;
        fruitless = job.next == before ? fruitless + 1 : 0;
        if (outcome == PP_OUTCOME_OK && fruitless > MOST_FRUITLESS_BATCHES)
            outcome = PP_OUTCOME_WAIT;
    }
    *done = job.next - job.posted;
    return outcome;
}

static bool send_bits(void *context, const uint8_t *bytes, size_t size, pp_error *err)
{
    struct pp_swd_shifter *shifter = context;
    memset(shifter->batch.driven, 0xFF, size);
    return shifter->shift(shifter->context, shifter->batch.driven, bytes, shifter->in, 8 * size, err);
}

void pp_swd_shifter_drive(struct pp_swd_shifter *shifter, struct pp_swd_engine *swd)
{
    pp_swd_engine_init(swd, (struct pp_swd_link){shifter, send_bits, transfer});
    swd->engine.detects_overruns = true;
}
