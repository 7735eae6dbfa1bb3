#include "ui/tui/model.h"

#include "base/array.h"
#include "base/os/clock.h"

enum {
    REFRESH_MS = 300,
    EAGER_REFRESH_MS = 20, /* While the first samples are expected at any moment. */
    EAGER_FETCHES = 150,
    REST_PER_FETCH = 4, /* A large profile is fetched less often, to leave the session to its capture. */
};

static size_t index_of(const struct pp_summary_options *options)
{
    return (size_t)options->grouping << 2 | (size_t)options->recent << 1 | (size_t)options->awake;
}

static struct pp_summary_options options_of(size_t index)
{
    return (struct pp_summary_options){
        .grouping = (enum pp_grouping)(index >> 2), .recent = index & 2, .awake = index & 1};
}

const struct pp_summary *pp_model_summary(struct pp_model *model, const struct pp_summary_options *options,
                                          pp_error *err)
{
    struct pp_summary **summary = &model->summaries[index_of(options)];
    if (*summary)
        return *summary;

    uint64_t start_ns = pp_now_ns();
    struct pp_summary_options wanted = *options;
    wanted.counts = model->counts;
    *summary = pp_session_summarise(model->session, &wanted, err);
    if (!*summary)
        return NULL;
    uint64_t end_ns = pp_now_ns();
    model->empty_fetches =
        (*summary)->samples.total || (*summary)->counts.counter_count ? 0 : model->empty_fetches + 1;
    bool eager = model->empty_fetches && model->empty_fetches < EAGER_FETCHES;
    uint64_t rest_ns = (eager ? EAGER_REFRESH_MS : REFRESH_MS) * PP_MS;
    model->stale_at_ns = end_ns + PP_MAX(rest_ns, (end_ns - start_ns) * REST_PER_FETCH);
    return *summary;
}

uint64_t pp_model_fresh_for_ns(const struct pp_model *model)
{
    if (!model->live || model->paused)
        return UINT64_MAX;
    uint64_t now_ns = pp_now_ns();
    return now_ns < model->stale_at_ns ? model->stale_at_ns - now_ns : 0;
}

void pp_model_forget(struct pp_model *model)
{
    for (size_t i = 0; i < PP_SUMMARY_KINDS; i++) {
        pp_summary_free(model->summaries[i]);
        model->summaries[i] = NULL;
    }
}

bool pp_model_pause(struct pp_model *model, pp_error *err)
{
    /* What is on screen stays as it is: that is the moment which the user meant to keep. */
    for (size_t i = 0; i < PP_SUMMARY_KINDS; i++) {
        struct pp_summary_options options = options_of(i);
        if (!pp_model_summary(model, &options, err))
            return false;
    }
    model->paused = true;
    return true;
}

void pp_model_resume(struct pp_model *model)
{
    model->paused = false;
    pp_model_forget(model);
}

void pp_model_clear(struct pp_model *model)
{
    pp_session_clear(model->session);
    model->cleared = true;
    pp_model_resume(model);
}
