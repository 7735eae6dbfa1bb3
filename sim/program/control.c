#include "sim/program/control.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "sim/wave.h"

static bool mark(struct bench *bench, const char *argument, struct sim_error *err)
{
    (void)argument, (void)err;
    sim_board_mark(bench->board);
    bench->worst_lag_ns = 0;
    return true;
}

static bool write_truth(struct bench *bench, const char *argument, struct sim_error *err)
{
    (void)argument;
    return bench_write_truth(bench, err);
}

static bool reset(struct bench *bench, const char *argument, struct sim_error *err)
{
    (void)argument, (void)err;
    sim_board_reset(bench->board);
    return true;
}

static bool power_cycle(struct bench *bench, const char *argument, struct sim_error *err)
{
    uint64_t off_ms;
    if (!sim_parse_number(argument, 0, 3600000, &off_ms))
        return sim_fail(err, "power-cycle needs milliseconds from 0 to 3600000, not '%.60s'", argument);
    sim_board_power_cycle(bench->board, off_ms * 1000000);
    return true;
}

static bool set_clock(struct bench *bench, const char *argument, struct sim_error *err)
{
    uint64_t hz;
    unsigned most_hz = bench->guest ? 2 * bench->guest->clock_hz : 200000000;
    if (!sim_parse_number(argument, 1000, most_hz, &hz))
        return sim_fail(err, "clock needs hertz from 1000 to %u, not '%.60s'", most_hz, argument);
    sim_board_set_clock(bench->board, (uint32_t)hz);
    return true;
}

static bool write_wave(struct bench *bench, const char *argument, struct sim_error *err)
{
    char *rest;
    unsigned long ms = strtoul(argument, &rest, 10);
    if (ms < 1 || ms > 10000 || !isblank((unsigned char)*rest))
        return sim_fail(err, "wave needs milliseconds from 1 to 10000, and then a file");
    return sim_board_write_wave(bench->board, rest + strspn(rest, " \t"), ms * 1000000, err);
}

static bool follow_faults(struct bench *bench, struct sim_error *err)
{
    return !bench->usb || usb_port_follow_faults(bench->usb, err);
}

static bool set_fault(struct bench *bench, const char *argument, struct sim_error *err)
{
    return sim_board_set_fault(bench->board, argument, err) && follow_faults(bench, err);
}

static bool clear_fault(struct bench *bench, const char *argument, struct sim_error *err)
{
    return sim_board_clear_fault(bench->board, argument, err) && follow_faults(bench, err);
}

static const struct {
    const char *name, *argument;
    bool (*run)(struct bench *bench, const char *argument, struct sim_error *err);
} commands[] = {
    {"mark", "", mark},
    {"truth", "", write_truth},
    {"reset", "", reset},
    {"power-cycle", " MS", power_cycle},
    {"clock", " HZ", set_clock},
    {"load", " ELF", bench_load},
    {"wave", " MS FILE", write_wave},
    {"fault", " NAME[=VALUE]", set_fault},
    {"clear", " NAME", clear_fault},
};

static char *trim(char *text)
{
    for (size_t end = strlen(text); end > 0 && isspace((unsigned char)text[end - 1]); end--)
        text[end - 1] = '\0';
    return text + strspn(text, " \t");
}

static bool check_usage(const char *name, const char *wanted, const char *given, struct sim_error *err)
{
    return !*given == !*wanted || sim_fail(err, "usage: %s%s", name, wanted);
}

bool control_run(struct bench *bench, char *line, struct sim_error *err)
{
    char *name = trim(line), *argument = name + strcspn(name, " \t");
    if (*argument)
        *argument++ = '\0';
    argument = trim(argument);
    for (size_t i = 0; bench->guest && i < bench->guest->command_count; i++) {
        const struct guest_command *command = &bench->guest->commands[i];
        if (strcasecmp(name, command->name) == 0)
            return check_usage(command->name, command->argument, argument, err) &&
                   command->run(bench->board->chip.guest, argument, err);
    }
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcasecmp(name, commands[i].name) != 0)
            continue;
        return check_usage(commands[i].name, commands[i].argument, argument, err) &&
               commands[i].run(bench, argument, err);
    }
    return sim_fail(
        err, "'%.60s' is not one of mark, truth, reset, power-cycle, clock, load, wave, fault and clear",
        name);
}
