#include "sim/program/truth_json.h"

#include <jansson.h>
#include <math.h>

#include "sim/program/trace_json.h"
#include "sim/program/whole_file.h"

static void set_count(json_t *object, const char *key, uint64_t count)
{
    json_object_set_new(object, key, json_integer((json_int_t)count));
}

static json_t *profile_json(const struct sim_profile *profile)
{
    json_t *functions = json_array();
    for (size_t i = 0; i < profile->function_count; i++) {
        const struct sim_function_share *function = &profile->functions[i];
        json_array_append_new(functions, json_pack("{ss sI sI sf}", "name", function->name, "address",
                                                   (json_int_t)function->address, "cycles",
                                                   (json_int_t)function->cycles, "share", function->share));
    }
    return json_pack("{sf sI sf so}", "seconds", profile->seconds, "cycles", (json_int_t)profile->cycles,
                     "sleep_share", profile->sleep_share, "functions", functions);
}

static json_t *swo_json(const struct sim_swo_counts *counts)
{
    json_t *swo = json_object();
    set_count(swo, "samples_due", counts->samples_due);
    set_count(swo, "dropped_in_chip", counts->dropped_in_chip);
    set_count(swo, "bytes_sent", counts->bytes_sent);
    set_count(swo, "bytes_dropped_in_probe", counts->bytes_dropped_in_probe);
    set_count(swo, "bytes_damaged", counts->bytes_damaged);
    return swo;
}

static json_t *link_json(const struct sim_link_counts *counts, uint32_t wire_hz)
{
    json_t *link = json_pack("{sf}", "modelled_s", counts->modelled_ns * 1e-9);
    set_count(link, "pcsr_reads", counts->pcsr_reads);
    set_count(link, "round_trips", counts->round_trips);
    set_count(link, "wire_hz", wire_hz);
    return link;
}

static json_t *cores_json(const struct sim_truth *truth)
{
    json_t *cores = json_array();
    for (size_t i = 0; i < truth->core_count; i++) {
        json_t *core = profile_json(&truth->cores[i].profile);
        set_count(core, "halts", truth->cores[i].halts);
        set_count(core, "pcsr_reads", truth->cores[i].pcsr_reads);
        json_array_append_new(cores, core);
    }
    return cores;
}

static json_t *tasks_json(const struct sim_truth *truth)
{
    json_t *tasks = json_array();
    for (const struct sim_task *task = truth->rtos.tasks; task < truth->rtos.tasks + truth->rtos.count;
         task++) {
        json_t *object = json_pack("{ss sf}", "name", task->name, "share",
                                   (double)task->cycles / fmax((double)truth->overall.cycles, 1));
        set_count(object, "cycles", task->cycles);
        set_count(object, "switches", task->switches);
        set_count(object, "longest_run", task->longest_run);
        json_array_append_new(tasks, object);
    }
    return tasks;
}

static void add_lists(json_t *root, const struct sim_truth *truth)
{
    json_t *strays = json_array(), *hazards = json_array(), *changes = json_array();
    for (size_t i = 0; i < truth->stray_write_count; i++)
        json_array_append_new(strays,
                              json_pack("{sI sI}", "address", (json_int_t)truth->stray_writes[i].address,
                                        "value", (json_int_t)truth->stray_writes[i].value));
    for (size_t i = 0; i < truth->hazard_count; i++)
        json_array_append_new(hazards, json_string(truth->hazards[i]));
    for (size_t i = 0; i < truth->left_changed_count; i++) {
        const struct sim_changed_register *change = &truth->left_changed[i];
        json_array_append_new(changes,
                              json_pack("{ss si sI sI}", "register", change->name, "core", (int)change->core,
                                        "was", (json_int_t)change->was, "now", (json_int_t)change->now));
    }
    json_object_set_new(root, "stray_writes", strays);
    json_object_set_new(root, "hazards", hazards);
    json_object_set_new(root, "left_changed", changes);
}

static bool write_json(FILE *file, const void *root)
{
    return json_dumpf(root, file, JSON_INDENT(1) | JSON_REAL_PRECISION(12)) == 0 && fputc('\n', file) != EOF;
}

bool truth_write_json(const char *path, const struct sim_truth *truth, struct guest *guest, struct pace pace,
                      struct sim_error *err)
{
    json_t *root = profile_json(&truth->overall);
    set_count(root, "clock_hz", (uint64_t)llround(truth->clock_hz));
    json_object_set_new(root, "kept_up", json_boolean(pace.kept_up));
    json_object_set_new(root, "worst_lag_s", json_real(pace.worst_lag_s));
    json_object_set_new(root, "while_sampling", profile_json(&truth->while_sampling));
    set_count(root, "halts", truth->halts);
    json_object_set_new(root, "halted", json_boolean(truth->halted));
    set_count(root, "resets", truth->resets);
    set_count(root, "writes", truth->writes);
    set_count(root, "writes_while_halted", truth->writes_while_halted);
    json_object_set_new(root, "cores", cores_json(truth));
    add_lists(root, truth);
    if (truth->rtos.count)
        json_object_set_new(root, "tasks", tasks_json(truth));
    json_object_set_new(root, "swo", swo_json(&truth->swo));
    json_object_set_new(root, "link", link_json(&truth->link, pace.wire_hz));
    set_count(root, "itm_bytes_written", truth->itm_bytes_written);
    if (guest) {
        static const char *const of_cortex_m[] = {"sleep_share", "functions", "while_sampling", "swo",
                                                  "itm_bytes_written"};
        for (size_t i = 0; i < COUNT_OF(of_cortex_m); i++)
            json_object_del(root, of_cortex_m[i]);
        guest->kind->add_truth(guest, root);
    } else {
        trace_json_add(root, &truth->trace);
    }
    bool ok = write_whole_file(path, write_json, root, err);
    json_decref(root);
    return ok;
}
