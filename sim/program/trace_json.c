#include "sim/program/trace_json.h"

static json_t *spread_json(const struct sim_spread *spread)
{
    return json_pack("{sI sI sI sf sI}", "count", (json_int_t)spread->count, "sum", (json_int_t)spread->sum,
                     "least", (json_int_t)spread->least, "mean",
                     spread->count ? (double)spread->sum / (double)spread->count : 0.0, "most",
                     (json_int_t)spread->most);
}

static json_t *handlers_json(const struct sim_handler *handlers)
{
    json_t *list = json_array();
    for (int number = 0; number < SIM_EXCEPTIONS; number++) {
        const struct sim_handler *handler = &handlers[number];
        if (!handler->count)
            continue;
        json_array_append_new(
            list, json_pack("{si ss sI sI si so so so}", "exception", number, "name", handler->name, "count",
                            (json_int_t)handler->count, "tail_chained", (json_int_t)handler->tail_chained,
                            "deepest", (int)handler->deepest, "own", spread_json(&handler->own), "total",
                            spread_json(&handler->total), "period", spread_json(&handler->period)));
    }
    return list;
}

static json_t *events_json(const uint64_t *events)
{
    static const char *const names[SIM_EVENT_COUNT] = {
        "cpi",          "exc",   "sleep",  "lsu",      "fold",       "cycles",
        "instructions", "loads", "stores", "branches", "exceptions", "exception_returns"};
    json_t *object = json_object();
    for (int i = 0; i < SIM_EVENT_COUNT; i++)
        json_object_set_new(object, names[i], json_integer((json_int_t)events[i]));
    return object;
}

static json_t *watched_json(const struct sim_trace_truth *truth)
{
    json_t *list = json_array();
    for (size_t i = 0; i < truth->watched_count; i++) {
        const struct sim_watched *watched = &truth->watched[i];
        json_array_append_new(list,
                              json_pack("{sI sI sI sI sI}", "address", (json_int_t)watched->address, "reads",
                                        (json_int_t)watched->reads, "writes", (json_int_t)watched->writes,
                                        "first_written", (json_int_t)watched->first_written, "last_written",
                                        (json_int_t)watched->last_written));
    }
    return list;
}

static json_t *packets_json(const struct sim_trace_truth *truth)
{
    return json_pack("{sI sI sI sI sI sI sI}", "exception", (json_int_t)truth->exception_packets,
                     "exception_lost", (json_int_t)truth->exception_packets_lost, "timestamp",
                     (json_int_t)truth->timestamps, "timestamp_late", (json_int_t)truth->late_timestamps,
                     "event_lost", (json_int_t)truth->event_packets_lost, "data",
                     (json_int_t)truth->data_packets, "data_lost", (json_int_t)truth->data_packets_lost);
}

static json_t *stacks_json(const struct sim_trace_truth *truth)
{
    json_t *list = json_array();
    for (size_t i = 0; i < truth->stack_count; i++) {
        const struct sim_stack *stack = &truth->stacks[i];
        json_t *addresses = json_array(), *functions = json_array();
        for (size_t j = 0; j < stack->depth; j++) {
            json_array_append_new(addresses, json_integer(stack->frames[j].address));
            json_array_append_new(functions, json_string(stack->frames[j].function));
        }
        json_array_append_new(list, json_pack("{si so so}", "exception", (int)stack->exception, "addresses",
                                              addresses, "functions", functions));
    }
    return list;
}

static json_t *mtb_json(const struct sim_trace_truth *truth)
{
    json_t *list = json_array();
    for (size_t i = 0; i < truth->branch_count; i++) {
        const struct sim_branch *branch = &truth->branches[i];
        json_array_append_new(list, json_pack("{sI sI ss sI}", "source", (json_int_t)branch->source,
                                              "destination", (json_int_t)branch->destination, "kind",
                                              branch->kind, "count", (json_int_t)branch->count));
    }
    return json_pack("{sI sI sI so}", "records", (json_int_t)truth->mtb_records, "lowest",
                     (json_int_t)truth->mtb_lowest, "end", (json_int_t)truth->mtb_end, "branches", list);
}

void trace_json_add(json_t *root, const struct sim_trace_truth *truth)
{
    json_t *counters = json_array();
    for (int i = 0; i < SIM_PMU_COUNTERS; i++)
        json_array_append_new(counters, json_integer((json_int_t)truth->pmu_counters[i]));
    json_object_set_new(root, "handlers", handlers_json(truth->handlers));
    json_object_set_new(root, "traced_handlers", handlers_json(truth->traced_handlers));
    json_object_set_new(root, "dwt_events", events_json(truth->dwt_events));
    json_object_set_new(root, "pmu_events", events_json(truth->pmu_events));
    json_object_set_new(root, "pmu_counters", counters);
    json_object_set_new(root, "watched", watched_json(truth));
    json_object_set_new(root, "halted_s", json_real(truth->halted_ns * 1e-9));
    json_object_set_new(root, "longest_halt_s", json_real(truth->longest_halt_ns * 1e-9));
    json_object_set_new(root, "stacks", stacks_json(truth));
    json_object_set_new(root, "mtb", mtb_json(truth));
    json_object_set_new(root, "packets", packets_json(truth));
}
