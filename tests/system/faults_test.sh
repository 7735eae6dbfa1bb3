#!/usr/bin/env bash
# What the user is told about each way in which SWO and polling go wrong.
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

# profile_with FAULT [ARGUMENT...]
profile_with() {
    start_board "${PROGRAM:-steady-72}" --fault "$1"
    start_openocd
    profile --duration 2.5s "${@:2}"
    expect_target_left_alone
}

expect_warning() {
    expect_json out "any(.warnings[]; .code == \"$1\" and (.message | test(\"$2\")))"
}

expect_polling_after() {
    expect_warning "$1" "$2.*polled instead"
    expect_json out '.method == "pcsr"'
    expect_true_shares out 3
}

expect_swo_all_the_same() {
    expect_json out '.method == "swo"'
    expect_true_shares out 1.5
}

test_an_open_swo_wire() {
    profile_with swo-open
    expect_polling_after swo_silent 'nothing reaches the probe.*PB3'
}

test_an_swo_wire_that_comes_loose() {
    start_board steady-72
    start_openocd
    start_probeprof --format json --duration 4s "$ELF"
    wait_for "SWO" truth_holds '.while_sampling.seconds > 0.3'
    board fault swo-open
    finish_probeprof 0
    expect_polling_after swo_silent 'fell silent'
}

test_firmware_that_uses_the_swo_pin() {
    start_board takes-pin
    start_openocd
    profile --duration 1.5s
    expect_polling_after swo_unavailable 'the firmware uses the SWO pin, PB3.*--take-swo-pin'
    expect_json truth.json '.swo.samples_due == 0'
    expect_target_left_alone
}

test_a_probe_without_swo() {
    profile_with no-swo-probe
    expect_polling_after swo_unavailable 'OpenOCD'
}

test_a_tpiu_without_nrz() {
    profile_with no-nrz
    expect_polling_after swo_unavailable 'cannot send the UART coding'
}

test_a_vendor_register_that_does_not_take() {
    profile_with stuck-register=DBGMCU_CR
    expect_polling_after swo_unavailable '0xe0042004 did not take'
}

test_a_trace_register_that_does_not_take() {
    profile_with stuck-register=TPIU_ACPR
    expect_polling_after swo_unavailable 'TPIU_ACPR did not take'
}

test_a_locked_dwt_is_opened_and_closed_again() {
    profile_with locked-dwt
    expect_swo_all_the_same
}

test_a_dwt_that_ignores_writes() {
    profile_with stuck-register=DWT_CTRL
    expect_polling_after swo_unavailable 'cycle counter.*does not start'
}

test_settings_left_by_another_tool() {
    profile_with leftover-state
    expect_swo_all_the_same
}

test_a_trace_clock_of_half_the_core_clock() {
    profile_with trace-clock-divider=2 --duration 4s
    expect_warning clock_differs 'garbage at .* baud.*twice.*taken as 3[56]'
    expect_swo_all_the_same
}

test_a_wrong_clock_from_the_user() {
    start_board steady-72
    start_openocd
    profile --clock 56M --duration 3s
    expect_warning clock_differs '--clock says 56 MHz.*at 7[12]'
    expect_polling_after swo_garbled 'Check --clock'
}

test_manchester_on_the_pin() {
    start_board steady-72 --fault manchester-stuck
    start_openocd
    expect_status 1 --method swo --duration 20s "$ELF"
    expect_text err 'only garbage.*Manchester'
    expect_target_left_alone
}

test_a_formatter_that_stays_on() {
    profile_with formatter-stuck-on
    expect_json out '.framing | test("TPIU")'
    expect_swo_all_the_same
}

test_a_rate_that_overflows_the_link() {
    start_board steady-72
    start_openocd
    profile --rate 280k --duration 3s
    expect_warning overflow '.'
    expect_warning rate 'would fit'
    board truth
    expect_json out '.overflows > 0 and .period_cycles == 256'
    expect_json out '(.samples.lost / ($truth.swo.samples_due - .samples.total) - 1 | fabs) < 0.1'
    expect_json out '(.samples.lost_in_chip / $truth.swo.dropped_in_chip - 1 | fabs) < 0.1'
}

test_dropped_bytes() {
    profile_with swo-drop=1000
    expect_warning damaged '.'
    expect_json out '.samples | .damaged > 0 and .unknown == 0 and .lost_in_chip == 0'
    expect_swo_all_the_same
}

test_corrupt_bytes() {
    profile_with swo-corrupt=1000
    expect_warning damaged '.'
    expect_swo_all_the_same
}

test_a_probe_that_repeats_its_buffer() {
    profile_with probe-buffer-repeat
    expect_warning damaged '.'
    expect_swo_all_the_same
}

test_a_stalled_host_loses_samples_in_the_probe() {
    start_board steady-72
    start_openocd
    start_probeprof --format json --duration 3s "$ELF"
    wait_for "SWO" truth_holds '.while_sampling.seconds > 0.3'
    kill -STOP "$OPENOCD_PID"
    sleep 0.5
    kill -CONT "$OPENOCD_PID"
    finish_probeprof 0
    board truth
    expect_warning probe_loss '.'
    expect_json out '.samples.lost_in_chip == 0 and (has_warning("clock_changed") | not)'
    expect_json out '(.samples.lost_in_probe / ($truth.swo.samples_due - .samples.total) - 1 | fabs) < 0.1'
}

test_a_clock_that_stops_in_sleep() {
    profile_with sleep-stops-clock --duration 5s
    expect_warning power_draw 'current'
    expect_json out '(.clock_hz / 72e6 - 1 | fabs) < 0.025 and (has_warning("clock_changed") | not)'
    expect_true_shares out 3
}

test_memory_that_reads_zero_in_sleep_is_no_mismatch() {
    PROGRAM=sleepy profile_with sleep-reads-zero
    expect_json out 'has_warning("elf_mismatch") | not'
    expect_warning elf_unchecked 'asleep'
}

test_read_protection() {
    profile_with read-protected
    expect_warning elf_unchecked 'read-protected'
    expect_swo_all_the_same
}

test_a_core_without_pcsr_is_never_halted() {
    start_board steady-72 --fault pcsr-zero --stlink V2J28
    start_openocd
    profile --duration 2s
    expect_warning aliasing_unchecked '.'
    expect_swo_all_the_same
    expect_status 1 --method pcsr "$ELF"
    expect_text err 'DWT_PCSR reads 0'
    expect_target_left_alone
}

test_a_low_voltage_only_warns() {
    profile_with low-voltage
    expect_warning probe '1.2[0-9] V'
    expect_swo_all_the_same
}

test_a_main_loop_locked_to_the_period() {
    start_board loop1024
    start_openocd
    profile --duration 4s
    expect_warning aliasing '.'
    expect_true_shares out 3
}

run_test "$@"
