/* made_up_run known|rtos|long FILE: writes a recording whose contents the tests and the benchmark know.
 *
 * known: one second at 10,000 samples a second: 0.4 s of alpha, 0.2 s of a function with a hostile name,
 * 0.1 s of beta, a gap of 0.1 s, and sleep. SysTick runs every 10 ms outside the gap, for 30 and 50 us in
 * turn. A line of text comes at 0.1 s, and 500 samples are lost at 0.5 s.
 *
 * rtos: one second in which two tasks take turns, for 30 and 70 ms, and a variable counts down the turns.
 * Every tenth sample has a stack, and the call that led to it.
 *
 * long: 10 million samples in 2,000 functions, by Zipf's law, and SysTick after every 25th. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/event_list.h"
#include "base/flow.h"
#include "base/random.h"
#include "base/watch.h"
#include "formats/recording.h"

#define HOSTILE "</script><img src=x onerror=\"throw 1\"><!-- {{script}} '&amp;\\"

enum {
    FLASH = 0x08000000,
    FUNCTION_BYTES = 96,
    CLOCK_HZ = 10 * 1000 * 1000,
    NS_PER_CYCLE = 100,
    PERIOD_CYCLES = 1000,
    SYSTICK = 15,
    LONG_FUNCTIONS = 2000,
    LONG_SAMPLES = 10 * 1000 * 1000,
};

struct run {
    struct pp_symbols *symbols;
    struct pp_recorder *recorder;
    struct pp_event_list events;
    uint64_t cycles;
    pp_error err;
};

static void require(const struct run *run, bool ok)
{
    if (!ok) {
        fprintf(stderr, "made_up_run: %s\n", run->err.message);
        exit(1);
    }
}

static void add_function(struct run *run, unsigned index, const char *name, const char *file)
{
    uint32_t start = FLASH + index * FUNCTION_BYTES;
    struct pp_function function = {name, name, start, start + FUNCTION_BYTES, 0};
    require(run, pp_symbols_restore_function(run->symbols, &function, &(struct pp_location){name, file, 10},
                                             &run->err));
}

static void add(struct run *run, enum pp_event_kind kind, uint32_t value, uint16_t detail)
{
    pp_event_list_add(&run->events, kind, run->cycles * NS_PER_CYCLE, value, detail);
}

static void add_packet(struct run *run, uint64_t cycles, enum pp_event_kind kind, uint32_t value,
                       uint16_t detail)
{
    uint32_t ticks = (uint32_t)(cycles - run->cycles);
    run->cycles = cycles;
    add(run, kind, value, detail);
    add(run, PP_EVENT_TRACE_TIME, ticks, 0);
}

static void add_tick(struct run *run, unsigned length_cycles)
{
    add_packet(run, run->cycles + 200, PP_EVENT_EXCEPTION, SYSTICK, PP_EXCEPTION_ENTER);
    add_packet(run, run->cycles + length_cycles, PP_EVENT_EXCEPTION, SYSTICK, PP_EXCEPTION_EXIT);
    add_packet(run, run->cycles + 10, PP_EVENT_EXCEPTION, 0, PP_EXCEPTION_RETURN);
}

static void send(struct run *run, uint64_t end_cycles)
{
    struct pp_batch batch = pp_event_list_batch(&run->events, PP_TIMES_EXACT, end_cycles * NS_PER_CYCLE);
    require(run, !run->events.out_of_memory && pp_recorder_add(run->recorder, &batch, &run->err));
    pp_event_list_clear(&run->events);
}

static void write_known(struct run *run)
{
    add_function(run, 0, "alpha", "/src/app/main.c");
    add_function(run, 1, HOSTILE, "C:\\lib\\<b>.c");
    add_function(run, 2, "beta", "/src/app/other.c");
    pp_event_list_add_text(&run->events, PP_EVENT_SETTING, 0, PP_SETTING_TARGET, "%s", HOSTILE);
    for (uint32_t i = 0; i < 10000; i++) {
        uint64_t cycles = (uint64_t)i * PERIOD_CYCLES;
        if (i == 7000 || i == 8000)
            pp_event_list_add(&run->events, i == 7000 ? PP_EVENT_GAP_BEGIN : PP_EVENT_GAP_END,
                              cycles * NS_PER_CYCLE, 0, PP_GAP_RESET);
        if (i >= 7000 && i < 8000)
            continue;
        uint32_t pc = FLASH + (i < 4000 ? 0U : i < 6000 ? 1U : 2U) * FUNCTION_BYTES + i % 4 * 2;
        add_packet(run, cycles, i < 7000 ? PP_EVENT_SWO_PC : PP_EVENT_SWO_SLEEP, i < 7000 ? pc : 0, 1);
        for (const char *text = "\033[1m" HOSTILE "\r\n"; i == 1000 && *text; text++)
            add_packet(run, cycles, PP_EVENT_ITM_WRITE, (uint8_t)*text, 1);
        if (i == 5000)
            add(run, PP_EVENT_LOST, 500, PP_LOST_IN_PROBE);
        if (i % 100 == 0)
            add_tick(run, i % 200 ? 500 : 300);
    }
    send(run, UINT64_C(10000) * PERIOD_CYCLES);
}

static void write_rtos(struct run *run)
{
    add_function(run, 0, "main", "/src/main.c");
    add_function(run, 1, "filter", "/src/main.c");
    add_function(run, 2, "report", "/src/main.c");
    pp_event_list_add_text(&run->events, PP_EVENT_TASK_NAME, 0, PP_NO_TASK, "rtos FreeRTOS");
    pp_event_list_add_text(&run->events, PP_EVENT_TASK_NAME, 0, 1, "task control");
    pp_event_list_add_text(&run->events, PP_EVENT_TASK_NAME, 0, 2, "task logger");
    struct pp_watch watch = {"turns", .type = {.kind = PP_VALUE_SIGNED, .size = 4}, .writes = true};
    pp_watch_announce(&watch, PP_FIRST_WATCH, &run->events);
    for (uint32_t i = 0; i < 10000; i++) {
        uint64_t cycles = (uint64_t)i * PERIOD_CYCLES;
        uint16_t task = i % 1000 < 300 ? 1 : 2;
        if (i % 1000 == 0 || i % 1000 == 300)
            add_packet(run, cycles, PP_EVENT_TASK_SWITCH, 0x20000000U + 64U * task, task);
        if (i % 1000 == 0)
            add_packet(run, cycles, PP_EVENT_DATA_VALUE, 0 - i / 1000,
                       pp_data_detail(PP_FIRST_WATCH, 4, true));
        add_packet(run, cycles, PP_EVENT_SWO_PC, FLASH + task * (uint32_t)FUNCTION_BYTES, 1);
        if (i % 10)
            continue;
        add(run, PP_EVENT_STACK, 0, 2);
        add(run, PP_EVENT_FRAME, FLASH + task * (uint32_t)FUNCTION_BYTES, 0);
        add(run, PP_EVENT_FRAME, FLASH + 8, 1);
        add(run, PP_EVENT_BRANCH_FROM, FLASH + 4, 0);
        add(run, PP_EVENT_BRANCH_TO, FLASH + task * (uint32_t)FUNCTION_BYTES, PP_BRANCH_CALL);
    }
    send(run, UINT64_C(10000) * PERIOD_CYCLES);
}

static void write_long(struct run *run)
{
    static uint16_t draws[1 << 18];
    double total = 0, sum = 0;
    for (unsigned rank = 1; rank <= LONG_FUNCTIONS; rank++) {
        char name[32], file[32];
        snprintf(name, sizeof name, "function_%u", rank);
        snprintf(file, sizeof file, "/src/part_%u/file_%u.c", rank % 7, rank % 150);
        add_function(run, rank - 1, name, file);
        total += pow(rank, -1.1);
    }
    const size_t draw_count = PP_COUNT(draws);
    for (unsigned rank = 0, draw = 0; draw < draw_count; draw++) {
        while (sum <= total * draw / (double)draw_count)
            sum += pow(++rank, -1.1);
        draws[draw] = (uint16_t)(rank - 1);
    }
    for (uint64_t i = 0, seed = 1; i < LONG_SAMPLES; i++) {
        bool asleep = pp_random(&seed) % 100 < (i / 500000 % 2 ? 40 : 10);
        uint32_t pc = FLASH + draws[pp_random(&seed) % draw_count] * (uint32_t)FUNCTION_BYTES +
                      (uint32_t)(pp_random(&seed) % (FUNCTION_BYTES / 2)) * 2;
        add_packet(run, i * PERIOD_CYCLES, asleep ? PP_EVENT_SWO_SLEEP : PP_EVENT_SWO_PC, asleep ? 0 : pc, 1);
        if (i % 25 == 0)
            add_tick(run, 300 + (unsigned)(pp_random(&seed) % 200));
        if (i % 1000 == 999)
            send(run, (i + 1) * PERIOD_CYCLES);
    }
}

int main(int argc, char **argv)
{
    struct run run = {.symbols = pp_symbols_new(), .err.message = "usage: made_up_run known|rtos|long FILE"};
    require(&run, argc == 3 && run.symbols);
    struct pp_file *file = pp_file_create(argv[2], &run.err);
    run.recorder = file ? pp_recorder_new(file, run.symbols, &run.err) : NULL;
    require(&run, run.recorder);
    add(&run, PP_EVENT_CLOCK, CLOCK_HZ, 0);
    add(&run, PP_EVENT_PERIOD, PERIOD_CYCLES, 0);
    pp_event_list_add_text(&run.events, PP_EVENT_SETTING, 0, PP_SETTING_TRACE_TICK, "1");
    if (strcmp(argv[1], "long") == 0)
        write_long(&run);
    else if (strcmp(argv[1], "rtos") == 0)
        write_rtos(&run);
    else
        write_known(&run);
    require(&run, pp_recorder_finish(run.recorder, &run.err) && pp_file_commit(file, &run.err));
    pp_recorder_free(run.recorder);
    pp_file_close(file);
    pp_event_list_free(&run.events);
    pp_symbols_free(run.symbols);
    return 0;
}
