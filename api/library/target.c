/* target.c: opening a target, its list of events, and its symbols. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "api/firmware.h"
#include "api/library/internal.h"
#include "base/array.h"
#include "targets/catalog.h"
#include "targets/counters/event_table.h"
#include "targets/counters/scheduler.h"

static bool keep_list(pp_target *target, const char *const *list, const char *name, const char **kept,
                      pp_error *err)
{
    for (size_t i = 0; list && list[i]; i++) {
        if (i == PP_MOST_LISTED)
            return pp_fail(err, PP_E_ARGUMENT, "%s has more than %d entries", name, PP_MOST_LISTED);
        kept[i] = pp_strings_keep(&target->strings, list[i]);
    }
    return true;
}

static bool take_options(pp_target *target, const pp_target_options *given, pp_error *err)
{
    uint64_t unknown = given->flags & ~(uint64_t)(PP_ALLOW_HALT | PP_ALLOW_INTERRUPT | PP_TAKE_SWO_PIN);
    if (unknown)
        return pp_fail(err, PP_E_UNSUPPORTED, "this library does not know the flags 0x%" PRIx64, unknown);
    if (given->openocd_files && given->openocd_files[0] && given->probe &&
        strcasecmp(given->probe, "auto") != 0 && strcasecmp(given->probe, "openocd") != 0)
        return pp_fail(err, PP_E_ARGUMENT,
                       "openocd_files starts an OpenOCD, so it cannot go with the probe %s", given->probe);
    struct pp_strings *strings = &target->strings;
    struct pp_options *options = &target->options;
    *options = (struct pp_options){
        .elf_paths = target->elfs,
        .probe = {.spec = pp_strings_keep(strings, given->probe), .openocd_files = target->openocd_files},
        .swo_from = pp_strings_keep(strings, given->swo_from),
        .target = pp_strings_keep(strings, given->target),
        .counting.event_files = target->event_files,
        .take_swo_pin = given->flags & PP_TAKE_SWO_PIN,
        .allow_interrupt = given->flags & PP_ALLOW_INTERRUPT,
        .allow_halt = given->flags & PP_ALLOW_HALT,
        .max_halt_ns = given->max_halt_ns,
    };
    target->elfs[0] = pp_strings_keep(strings, given->elf);
    return keep_list(target, given->more_elfs, "more_elfs", &target->elfs[given->elf != NULL], err) &&
           keep_list(target, given->openocd_files, "openocd_files", target->openocd_files, err) &&
           keep_list(target, given->event_files, "event_files", target->event_files, err) &&
           pp_narrow_option(given->clock_hz, "clock_hz", &options->clock_hz, err) &&
           pp_narrow_option(given->baud, "baud", &options->baud, err) &&
           pp_narrow_option(given->wire_hz, "wire_hz", &options->probe.wire_hz, err);
}

static bool list_event(pp_target *target, const struct pp_table_event *event)
{
    for (size_t i = 0; i < target->event_count; i++)
        if (strcmp(target->events[i].name, event->name) == 0)
            return true;
    if (!PP_RESERVE(target->events, target->event_capacity, target->event_count + 1))
        return false;
    target->events[target->event_count++] =
        (struct pp_listed_event){pp_strings_keep(&target->strings, event->name),
                                 pp_strings_keep(&target->strings, event->description)};
    return true;
}

/* Of several tables, a user's file need suit only one. */
static bool list_events(pp_target *target, pp_error *err)
{
    struct pp_chip chip = {0};
    char name[PP_CHIP_NAME_SIZE];
    if (target->options.target && !pp_catalog_find(target->options.target, &chip, name, err))
        return false;
    const struct pp_architecture *architecture = pp_architecture_of(&chip, err);
    if (!architecture)
        return false;
    pp_error cause = {0};
    bool fits = true;
    for (size_t i = 0; architecture->counters && pp_scheduler_table(architecture->counters, &chip, i); i++) {
        struct pp_event_table table = {0};
        if (pp_event_table_load(&table, pp_scheduler_table(architecture->counters, &chip, i),
                                target->event_files, i ? NULL : &cause))
            for (size_t event = 0; fits && event < table.event_count; event++)
                fits = list_event(target, &table.events[event]);
        pp_event_table_free(&table);
    }
    if (!fits || target->strings.out_of_memory)
        return pp_fail_memory(err);
    return target->event_count || !cause.code || pp_pass_on(err, &cause);
}

static bool open_target(const pp_target_options *options, pp_target **target, pp_error *err)
{
    pp_target_options given;
    *target = NULL;
    if (!pp_sized_take(&given, sizeof given, options, "pp_target_options", err))
        return false;
    pp_target *made = calloc(1, sizeof *made);
    if (!made)
        return pp_fail_memory(err);
    if (take_options(made, &given, err) && list_events(made, err))
        made->symbols = pp_firmware_load(&made->options, err);
    if (!made->symbols || !pp_rig_open_probe(&made->rig, &made->options, made->symbols, &made->hurry, err)) {
        pp_close(made);
        return false;
    }
    made->options.lent_probe = made->rig.probe;
    *target = made;
    return true;
}

int pp_open(const pp_target_options *options, pp_target **target, pp_error *error)
{
    struct pp_call call;
    pp_call_begin(&call);
    bool ok = pp_check_given(target, "place for the pp_target", &call.error) &&
              open_target(options, target, &call.error);
    return pp_call_end(&call, ok, PP_OK, error);
}

void pp_close(pp_target *target)
{
    if (!target)
        return;
    while (target->runs)
        pp_run_free(target->runs);
    atomic_store(&target->hurry, true);
    pp_rig_close(&target->rig);
    pp_symbols_free(target->symbols);
    pp_strings_free(&target->strings);
    free(target->events);
    free(target);
}

const char *pp_event_name(const pp_target *target, size_t index)
{
    return target && index < target->event_count ? target->events[index].name : NULL;
}

const char *pp_event_description(const pp_target *target, size_t index)
{
    return target && index < target->event_count ? target->events[index].description : NULL;
}

int pp_resolve(pp_target *target, uint64_t address, pp_symbol *symbol)
{
    if (!target || !pp_sized_check(symbol, "pp_symbol", NULL))
        return PP_E_ARGUMENT;
    pp_symbol found = {.name = "", .linker_name = "", .file = "", .inlined = "", .first_file = ""};
    const struct pp_function *function =
        address <= UINT32_MAX ? pp_symbols_function_at(target->symbols, (uint32_t)address) : NULL;
    if (function) {
        struct pp_location lines[PP_MAX_INLINE_DEPTH];
        struct pp_location origin = pp_symbols_function_origin(target->symbols, function);
        size_t depth = pp_symbols_locate(target->symbols, (uint32_t)address, lines);
        found = (pp_symbol){.name = function->name,
                            .linker_name = function->linker_name,
                            .file = depth ? lines[0].file : "",
                            .inlined = depth > 1 ? lines[0].function : "",
                            .first_file = origin.file,
                            .start = function->start,
                            .end = function->end,
                            .line = depth ? lines[0].line : 0,
                            .first_line = origin.line};
    }
    pp_sized_give(symbol, &found, sizeof found);
    return function ? PP_OK : PP_END;
}
