#include "targets/cortex_m/features.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"

static const struct pp_feature *const FEATURES[] = {
    &pp_exception_feature, &pp_itm_port_feature,
    &pp_task_feature, /* Before the variables, for the first choice of a comparator. */
    &pp_variable_feature,  &pp_stack_feature,
    &pp_branch_feature,
};

_Static_assert(PP_COUNT(FEATURES) <= PP_MOST_FEATURES, "each needs a place for its state");

const char *pp_features_any_wanted(const struct pp_feature_request *request)
{
    for (size_t i = 0; i < PP_COUNT(FEATURES); i++)
        if (FEATURES[i]->wanted(request))
            return FEATURES[i]->option;
    return NULL;
}

bool pp_features_need_traced_events(const struct pp_feature_request *request)
{
    for (size_t i = 0; i < PP_COUNT(FEATURES); i++)
        if (FEATURES[i]->wanted(request) && FEATURES[i]->needs_trace && FEATURES[i]->sends_events)
            return true;
    return false;
}

static void *active(const struct pp_features *features, size_t index)
{
    return features->items[index].set_aside ? NULL : features->items[index].state;
}

static bool survive(struct pp_features *features, size_t index, const pp_error *cause, pp_error *err)
{
    if (cause->code != PP_E_UNSUPPORTED && cause->code != PP_E_ARGUMENT)
        return pp_pass_on(err, cause);
    features->items[index].set_aside = true;
    const struct pp_feature *feature = FEATURES[index];
    const char *hint = cause->hint;
    if (*hint)
        PP_RUN_WARN(features->run, feature->warning, "%s is left out: %s. %c%s%s", feature->option,
                    cause->message, toupper((unsigned char)*hint), hint + 1,
                    strchr("?.", hint[strlen(hint) - 1]) ? "" : ".");
    else
        PP_RUN_WARN(features->run, feature->warning, "%s is left out: %s.", feature->option, cause->message);
    return true;
}

static void free_one(struct pp_features *features, size_t index)
{
    if (features->items[index].state && FEATURES[index]->release)
        FEATURES[index]->release(features->items[index].state);
    free(features->items[index].state);
    features->items[index].state = NULL;
}

bool pp_features_start(struct pp_features *features, const struct pp_feature_setup *setup, pp_error *err)
{
    features->request = *setup->request;
    features->run = setup->run;
    for (size_t i = 0; i < PP_COUNT(FEATURES); i++) {
        if (!FEATURES[i]->wanted(setup->request))
            continue;
        struct pp_feature_setup *state = features->items[i].state = calloc(1, FEATURES[i]->size);
        if (!state)
            return pp_fail_memory(err);
        *state = (struct pp_feature_setup){setup->run, &features->request, setup->symbols};
        pp_error cause;
        if (!FEATURES[i]->start || FEATURES[i]->start(state, &cause))
            continue;
        free_one(features, i);
        if (!survive(features, i, &cause, err))
            return false;
    }
    return true;
}

void pp_features_free(struct pp_features *features)
{
    for (size_t i = 0; i < PP_COUNT(FEATURES); i++)
        free_one(features, i);
}

static void bring_back(struct pp_features *features, size_t index)
{
    if (features->items[index].state && features->items[index].set_aside) {
        features->items[index].set_aside = false;
        PP_RUN_WITHDRAW(features->run, FEATURES[index]->warning);
    }
}

bool pp_features_undo(struct pp_features *features, pp_error *err)
{
    struct pp_core *core = features->run->core;
    if (features->were_set_up && pp_journal_depth(core->journal) > features->journal_depth &&
        !pp_core_undo(core, features->journal_depth, err))
        return false;
    features->were_set_up = false;
    return true;
}

/* One that is set aside half way leaves nothing behind. */
static bool change_target(struct pp_features *features, size_t index, bool (*change)(void *, pp_error *),
                          pp_error *err)
{
    struct pp_journal *journal = features->run->core->journal;
    size_t depth = pp_journal_depth(journal);
    pp_error cause;
    return !change || !active(features, index) || change(active(features, index), &cause) ||
           (survive(features, index, &cause, err) && pp_journal_undo(journal, depth, err));
}

bool pp_features_set_up(struct pp_features *features, pp_error *err)
{
    features->journal_depth = pp_journal_depth(features->run->core->journal);
    features->were_set_up = true;
    for (size_t i = 0; i < PP_COUNT(FEATURES); i++) {
        bring_back(features, i);
        if (!change_target(features, i, FEATURES[i]->set_up, err))
            return false;
    }
    return true;
}

bool pp_features_arm(struct pp_features *features, pp_error *err)
{
    for (size_t i = 0; i < PP_COUNT(FEATURES); i++)
        if (!change_target(features, i, FEATURES[i]->arm, err))
            return false;
    return true;
}

bool pp_features_translate(struct pp_features *features, struct pp_event_list *trace, pp_error *err)
{
    pp_error cause;
    for (size_t i = 0; i < PP_COUNT(FEATURES); i++)
        if (active(features, i) && FEATURES[i]->translate &&
            !FEATURES[i]->translate(active(features, i), trace->events, trace->count, &cause) &&
            !survive(features, i, &cause, err))
            return false;
    return true;
}

bool pp_features_take_trace(struct pp_features *features, const struct pp_batch *trace, pp_error *err)
{
    pp_error cause;
    for (size_t i = 0; i < PP_COUNT(FEATURES); i++)
        if (active(features, i) && FEATURES[i]->take_trace &&
            !FEATURES[i]->take_trace(active(features, i), trace, &cause) &&
            !survive(features, i, &cause, err))
            return false;
    return true;
}

bool pp_features_step(struct pp_features *features, enum pp_trace_state trace, uint64_t leeway_ns,
                      pp_error *err)
{
    pp_error cause;
    for (size_t i = 0; i < PP_COUNT(FEATURES); i++)
        if (active(features, i) && FEATURES[i]->step &&
            !FEATURES[i]->step(active(features, i), trace, leeway_ns, &cause) &&
            !survive(features, i, &cause, err))
            return false;
    return true;
}

bool pp_features_finish(struct pp_features *features, pp_error *err)
{
    pp_error cause;
    for (size_t i = 0; i < PP_COUNT(FEATURES); i++)
        if (active(features, i) && FEATURES[i]->finish && !FEATURES[i]->finish(active(features, i), &cause) &&
            !survive(features, i, &cause, err))
            return false;
    return true;
}

bool pp_features_send_events(const struct pp_features *features)
{
    for (size_t i = 0; i < PP_COUNT(FEATURES); i++)
        if (active(features, i) && FEATURES[i]->sends_events)
            return true;
    return false;
}

bool pp_features_fill_queue(const struct pp_features *features)
{
    for (size_t i = 0; i < PP_COUNT(FEATURES); i++)
        if (active(features, i) && FEATURES[i]->fills_queue)
            return true;
    return false;
}

void pp_features_lose_trace(struct pp_features *features, const char *why)
{
    for (size_t i = 0; i < PP_COUNT(FEATURES); i++) {
        if (!active(features, i) || !FEATURES[i]->needs_trace)
            continue;
        features->items[i].set_aside = true;
        PP_RUN_WARN(features->run, FEATURES[i]->warning, "%s needs SWO. %s", FEATURES[i]->option, why);
    }
}

void pp_features_regain_trace(struct pp_features *features)
{
    for (size_t i = 0; i < PP_COUNT(FEATURES); i++)
        if (FEATURES[i]->needs_trace && !FEATURES[i]->set_up)
            bring_back(features, i);
}
