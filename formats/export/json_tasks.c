/* json_tasks.c: the "tasks" array, and "rtos", which has an entry for each core. */
#include "formats/export/json_writer.h"
#include "profile/tasks.h"

static void put_kernel(struct writer *w, const struct pp_summary *core)
{
    const struct pp_task_summary *table = core->tasks;
    json_t *object = push(w, shared_array(w, "rtos"), json_object());
    put(w, object, "name", json_string(table->rtos));
    put_count(w, object, "core", core->core_index);
    put(w, object, "method", json_string(table->traced ? "swo" : "polled"));
    put_known_count(w, object, "switches", table->switches);
    put_count(w, object, "polled_pcs", table->polled);
    put_count(w, object, "dropped_pcs", table->dropped);
    put_share(w, put(w, object, "load", json_object()), pp_summary_load(core));
    json_t *interrupts = put(w, object, "interrupts", json_object());
    put(w, interrupts, "method", json_string(table->interrupts_traced ? "swo" : "polled"));
    put_share(w, interrupts, table->interrupts);
}

void pp_json_tasks(struct writer *w, const struct pp_summary *core)
{
    if (!core->tasks)
        return;
    put_kernel(w, core);
    json_t *array = shared_array(w, "tasks");
    for (size_t i = 0; i < core->tasks->count; i++) {
        const struct pp_task_row *row = &core->tasks->tasks[i];
        json_t *object = push(w, array, json_object());
        put(w, object, "name", json_string(row->name));
        put_count(w, object, "core", core->core_index);
        put(w, object, "idle", json_boolean(row->idle));
        put_count(w, object, "samples", row->samples);
        put_share(w, object, row->share);
        if (core->tasks->switches)
            put_count(w, object, "switches", row->switches);
        put_known_count(w, object, "longest_run_cycles", row->longest_run_cycles);
        put_known_count(w, object, "out_cycles", row->out_cycles);
        put_known_count(w, object, "longest_out_cycles", row->longest_out_cycles);
    }
}
