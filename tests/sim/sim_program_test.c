/* The probeprof-sim program, with unmodified OpenOCD and its stock scripts. */
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "tests/sim/live_board.h"

#define CAPTURE_SWO                                                                                       \
    "stm32f1x.tpiu configure -protocol uart -traceclk 72000000 -pin-freq 2000000 -formatter off -output " \
    "$swo_file; "                                                                                         \
    "stm32f1x.tpiu enable; itm port 0 on; "

static double number(const json_t *object, const char *key)
{
    assert_true(json_is_number(json_object_get(object, key)));
    return json_number_value(json_object_get(object, key));
}

static const json_t *function(const json_t *truth, const char *name)
{
    const json_t *functions = json_object_get(truth, "functions");
    for (size_t i = 0; i < json_array_size(functions); i++)
        if (strcmp(json_string_value(json_object_get(json_array_get(functions, i), "name")), name) == 0)
            return json_array_get(functions, i);
    return NULL;
}

static void assert_said(const struct live_board *board, const char *text)
{
    if (!strstr(board->text, text))
        fail_msg("'%s' is not in:\n%s", text, board->text);
}

static void run_script(struct live_board *board, enum driver driver, const char *script)
{
    if (live_openocd(board, driver, script) != 0 || strstr(board->text, "Error"))
        fail_msg("OpenOCD failed:\n%s", board->text);
}

/* The board's own time, so that a slow machine only makes the test slower. */
static const json_t *truth_after(struct live_board *board, double seconds)
{
    assert_string_equal(live_control(board, "mark"), "ok");
    while (number(live_fresh_truth(board), "seconds") < seconds)
        usleep(20000);
    return board->truth;
}

static size_t read_swo(struct live_board *board, uint8_t *bytes, size_t capacity)
{
    FILE *file = fopen(board->swo_path, "rb");
    assert_non_null(file);
    size_t size = fread(bytes, 1, capacity, file);
    fclose(file);
    return size;
}

static void openocd_attaches_to_each_probe_without_a_halt(void **state)
{
    const char *probes[] = {"--stlink=V2J37", "--stlink=V2J28", "--stlink=V3J7"};
    for (size_t i = 0; i < 3; i++) {
        struct live_board *board = live_start(state, "steady-72", probes[i]);
        for (enum driver driver = 0; driver < DRIVER_COUNT; driver++) {
            run_script(board, driver, "flash probe 0; echo [read_memory 0x08000001 8 3]; shutdown");
            assert_said(board, strchr(probes[i], '=') + 1);
            assert_said(board, "Cortex-M3 r1p1");
            assert_said(board, "6 breakpoints, 4 watchpoints");
            assert_said(board, "flash size = 64 KiB");
            assert_said(board, "0x50 0x0 0x20");
        }
        const json_t *truth = live_fresh_truth(board);
        assert_true(number(truth, "halts") + number(truth, "resets") == 0);
        assert_int_equal(json_array_size(json_object_get(truth, "stray_writes")), 0);
    }
}

static void openocd_halts_steps_breaks_and_resets(void **state)
{
    for (enum driver driver = 0; driver < DRIVER_COUNT; driver++) {
        struct live_board *board = live_start(state, "tick-72", NULL);
        const json_t *truth = live_read_truth(board);
        unsigned handler = (unsigned)number(function(truth, "SysTick_Handler"), "address");
        unsigned start = (unsigned)number(function(truth, "Reset_Handler"), "address");
        char script[300], expected[100];
        snprintf(script, sizeof script,
                 "halt; bp %u 2 hw; resume; wait_halt; step; rbp %u; resume; reset halt; resume; shutdown",
                 handler + 4, handler + 4);
        run_script(board, driver, script);
        assert_said(board, "due to breakpoint, current mode: Handler SysTick");
        const unsigned stops[] = {handler + 4, handler + 6, start};
        for (size_t i = 0; i < 3; i++) {
            snprintf(expected, sizeof expected, "pc: 0x%08x", stops[i]);
            assert_said(board, expected);
        }
        assert_true(number(function(truth_after(board, 0.05), "crunch_numbers"), "share") > 0.4);
    }
}

static void a_breakpoint_in_ram_stops_the_core(void **state)
{
    struct live_board *board = live_start(state, "steady-72", NULL);
    run_script(board, DRIVER_DAP,
               "halt; bp 0x20000000 2; resume; wait_halt; rbp 0x20000000; resume; shutdown");
    assert_said(board, "due to breakpoint");
    assert_said(board, "pc: 0x20000000");
    assert_true(number(function(truth_after(board, 0.05), "mix_in_ram"), "share") > 0.05);
}

static void a_second_openocd_attaches_after_the_first_died(void **state)
{
    struct live_board *board = live_start(state, "steady-8", NULL);
    for (enum driver driver = 0; driver < DRIVER_COUNT; driver++) {
        live_attach_openocd(board, driver, "echo attached; while 1 {read_memory 0x08000000 32 256}");
        live_kill_openocd(board);
        run_script(board, driver, "echo [read_memory 0xE0042000 32 1]; shutdown");
        assert_said(board, "0x20036410");
    }
}

static void openocd_reconnects_after_a_power_cycle(void **state)
{
    for (enum driver driver = 0; driver < DRIVER_COUNT; driver++) {
        struct live_board *board = live_start(state, "steady-8", NULL);
        live_attach_openocd(
            board, driver,
            "proc watch {} {"
            "    if {[catch {read_memory 0xE0040010 32 1} acpr] || $acpr} {after 50 watch; return};"
            "    echo cleared; shutdown};"
            "mww 0xE0040010 5; watch; after 20000 shutdown; echo attached");
        assert_string_equal(live_control(board, "power-cycle 100"), "ok");
        assert_int_equal(live_await_openocd(board), 0);
        assert_said(board, "cleared");
    }
}

static void only_a_recent_probe_reads_one_address_in_a_block(void **state)
{
    static const char script[] = "echo [st-link cmd 8 0xF2 0x54 0x00 0x20 0x04 0xE0 8 0]; shutdown";
    struct live_board *board = live_start(state, "steady-8", "--stlink=V2J32");
    run_script(board, DRIVER_DAP, script);
    assert_said(board, "0x10 0x64 0x03 0x20 0x10 0x64 0x03 0x20");
    run_script(live_start(state, "steady-8", "--stlink=V2J31"), DRIVER_DAP, script);
    assert_said(board, "0x42 0x00 0x00 0x00");
}

static void openocd_captures_pc_samples(void **state)
{
    for (enum driver driver = 0; driver < DRIVER_COUNT; driver++) {
        struct live_board *board = live_start(state, "tick-72", NULL);
        run_script(board, driver,
                   CAPTURE_SWO "mww 0xE0001000 0x21F; mww 0xE0001000 0x121F; after 300 shutdown");
        uint8_t bytes[1000];
        assert_int_equal(read_swo(board, bytes, sizeof bytes), sizeof bytes);
        for (size_t i = 0; i < sizeof bytes; i += 5)
            assert_true(bytes[i] == 0x17 && bytes[i + 4] == 0x08);
    }
}

static void firmware_prints_through_the_itm(void **state)
{
    const char *programs[] = {"printer", "printer-passive"};
    for (size_t i = 0; i < 2; i++) {
        struct live_board *board = live_start(state, programs[i], NULL);
        assert_int_equal(number(truth_after(board, 0.03), "itm_bytes_written") > 0, i == 0);
        run_script(board, DRIVER_DAP, CAPTURE_SWO "after 200 shutdown");
        uint8_t bytes[200];
        size_t size = read_swo(board, bytes, sizeof bytes);
        assert_non_null(memmem(bytes, size, "\1\n\1l\1i\1n\1e\1 ", 12));
    }
}

static void an_itm_with_no_way_out_hangs_the_firmware(void **state)
{
    struct live_board *board = live_start(state, "printer-passive", NULL);
    run_script(board, DRIVER_DAP, "itm port 0 on; sleep 50; shutdown");
    const json_t *truth = truth_after(board, 0.02);
    assert_true(number(function(truth, "print_char"), "share") > 0.99);
    assert_int_equal(json_array_size(json_object_get(truth, "hazards")), 1);
}

static void openocd_reports_a_missing_target_and_a_low_voltage(void **state)
{
    struct live_board *board = live_start(state, "steady-8", "--fault=no-target");
    assert_string_equal(live_control(board, "fault low-voltage"), "ok");
    for (enum driver driver = 0; driver < DRIVER_COUNT; driver++) {
        assert_int_equal(live_openocd(board, driver, "shutdown"), 1);
        assert_said(board, "voltage may be too low");
        assert_said(board, "unable to connect to the target");
    }
}

static void each_program_sets_its_own_clock_and_takes_its_interrupts(void **state)
{
    const struct {
        const char *name;
        double hz;
    } programs[] = {{"steady-8", 8e6}, {"steady-64", 64e6}, {"steady-72", 72e6}, {"demo", 72e6}};
    for (size_t i = 0; i < 4; i++) {
        const json_t *truth = truth_after(live_start(state, programs[i].name, "--ppm=-1000"), 0.1);
        assert_int_equal(number(truth, "clock_hz"), programs[i].hz / 1000 * 999);
        assert_true(number(truth, "sleep_share") > 0.05);
        assert_true(number(function(truth, "TIM2_IRQHandler"), "cycles") > 0);
        assert_true(number(function(truth, "TIM3_IRQHandler"), "cycles") > 0);
        assert_true(number(function(truth, "Default_Handler"), "cycles") == 0);
    }
}

static void exceptions_nest_chain_and_obey_the_masks(void **state)
{
    const json_t *truth = truth_after(live_start(state, "exceptions", NULL), 0.2);
    assert_true(number(function(truth, "failed"), "cycles") == 0);
    assert_true(number(function(truth, "Default_Handler"), "cycles") == 0);
    assert_true(number(function(truth, "PendSV_Handler"), "cycles") > 0);
    assert_true(number(function(truth, "collatz_steps"), "share") > 0.8);
}

static void the_control_port_changes_the_board(void **state)
{
    struct live_board *board = live_start(state, "steady-8", NULL);
    assert_string_equal(live_control(board, "  Clock\t1000000\r"), "ok");
    assert_int_equal(number(live_fresh_truth(board), "clock_hz"), 1000030);
    assert_string_equal(live_control(board, "reset"), "ok");
    assert_string_equal(live_control(board, "power-cycle 1"), "ok");
    assert_string_equal(live_control(board, "load " PP_FIRMWARE_DIR "/loop1024.elf"), "ok");
    const json_t *truth = truth_after(board, 0.05);
    assert_null(function(truth, "decode_frame"));
    assert_in_range(number(function(truth, "estimate_state"), "share") * 1024, 408, 411);
}

static void a_bad_control_line_changes_nothing(void **state)
{
    const char *lines[] = {"",
                           "halt",
                           "clock",
                           "clock fast",
                           "clock 0",
                           "reset now",
                           "power-cycle -1",
                           "fault nothing",
                           "clear nothing",
                           ("load " SIM_PROGRAM),
                           ("load " PP_FIRMWARE_DIR)};
    struct live_board *board = live_start(state, "steady-8", NULL);
    for (size_t i = 0; i < sizeof lines / sizeof *lines; i++)
        assert_memory_equal(live_control(board, lines[i]), "error ", 6);
    const json_t *truth = live_fresh_truth(board);
    assert_true(number(truth, "resets") == 0);
    assert_non_null(function(truth, "decode_frame"));
}

static void a_signal_ends_it_with_the_truth_written(void **state)
{
    const int signals[] = {SIGTERM, SIGINT};
    for (size_t i = 0; i < 2; i++) {
        struct live_board *board = live_start(state, "steady-8", NULL);
        assert_string_equal(live_control(board, "reset"), "ok");
        assert_int_equal(live_stop(board, signals[i]), 0);
        assert_true(number(live_read_truth(board), "resets") == 1);
    }
}

static void a_bad_command_line_is_explained(void **state)
{
    static const char demo[] = PP_FIRMWARE_DIR "/demo.elf";
    const struct {
        const char *first, *second, *message;
        int status;
    } cases[] = {
        {NULL, NULL, "one firmware file", 2},
        {"--fast", demo, "--fast is not an option", 2},
        {"--ppm=nan", demo, "--ppm needs", 2},
        {"--stlink=V", demo, "such as V2J37", 2},
        {"--fault=gremlins", demo, "no fault called", 2},
        {SIM_PROGRAM, NULL, "not an ELF file for", 1},
        {"--truth=" PP_FIRMWARE_DIR "/none/truth.json", demo, "cannot write", 1},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_int_equal(
            live_run(*state, (const char *[]){SIM_PROGRAM, cases[i].first, cases[i].second, NULL}),
            cases[i].status);
        assert_said(*state, cases[i].message);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        live_test(openocd_attaches_to_each_probe_without_a_halt),
        live_test(openocd_halts_steps_breaks_and_resets),
        live_test(a_breakpoint_in_ram_stops_the_core),
        live_test(a_second_openocd_attaches_after_the_first_died),
        live_test(openocd_reconnects_after_a_power_cycle),
        live_test(only_a_recent_probe_reads_one_address_in_a_block),
        live_test(openocd_captures_pc_samples),
        live_test(firmware_prints_through_the_itm),
        live_test(an_itm_with_no_way_out_hangs_the_firmware),
        live_test(openocd_reports_a_missing_target_and_a_low_voltage),
        live_test(each_program_sets_its_own_clock_and_takes_its_interrupts),
        live_test(exceptions_nest_chain_and_obey_the_masks),
        live_test(the_control_port_changes_the_board),
        live_test(a_bad_control_line_changes_nothing),
        live_test(a_signal_ends_it_with_the_truth_written),
        live_test(a_bad_command_line_is_explained),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
