#!/usr/bin/env bash
# A target that changes under the profiler.
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

start_sampling() {
    start_board "${1:-steady-72}"
    start_openocd "${2:-dap}"
    start_probeprof record "$ELF"
    wait_for_swo
}

# Waits until SWO has run for a second more, and for most of the time, ends the run, and leaves its report in the file out.
finish_after_more_swo() {
    board truth
    wait_for "more SWO" truth_holds ".while_sampling.seconds > $(jq .while_sampling.seconds truth.json) + ${1:-1}
        and .while_sampling.seconds > 0.55 * .seconds"
    kill "$PROBEPROF_PID"
    finish_probeprof 0
    expect_status 0 report run.ppr --format json
}

expect_to_survive_a_reset() {
    start_sampling steady-72 "$1"
    "${@:2}" >/dev/null
    finish_after_more_swo
    expect_json out 'has_warning("target_reset") and .method == "swo" and .gap_s > 0'
    expect_json out 'has_warning("elf_mismatch") or has_warning("clock_changed") | not'
    expect_true_shares out 2
}

test_the_reset_button() {
    expect_to_survive_a_reset dap board reset
    # If OpenOCD is the first to notice the reset, it turns the breakpoint unit on.
    expect_json truth.json '.halts == 0 and .resets == 1 and .stray_writes == [] and .hazards == []
        and all(.left_changed[]; .register == "FP_CTRL")'
}

test_the_reset_button_under_hla() { expect_to_survive_a_reset hla board reset; }

# Long enough for OpenOCD to poll twice, which would wipe out every trace of the reset.
reset_while_stopped() {
    kill -STOP "$PROBEPROF_PID"
    board reset
    sleep 0.3
    kill -CONT "$PROBEPROF_PID"
}

openocd_polls() {
    [[ $(tcl poll) == *'background polling: on'* ]]
}

test_a_reset_while_the_computer_is_busy() {
    expect_to_survive_a_reset dap reset_while_stopped
    openocd_polls || fail "OpenOCD's polling was left off"
}

test_openocd_polls_as_before_after_a_killed_run() {
    start_sampling
    stop_process "$PROBEPROF_PID"
    wait_for "OpenOCD's polling" openocd_polls
    tcl 'poll off' >/dev/null
    profile --duration 0.2s
    ! openocd_polls || fail "OpenOCD's polling was turned on"
}

test_a_reset_by_another_client() { expect_to_survive_a_reset dap tcl 'reset run'; }

expect_to_survive_a_power_cycle() {
    start_sampling steady-72 "$1"
    board power-cycle 700
    finish_after_more_swo
    expect_json out 'has_warning("target_lost") and .method == "swo" and .gap_s > 0.6 and .gap_s < 0.7 + 2'
    expect_true_shares out 2
    expect_json truth.json '.halts == 0 and .stray_writes == [] and .hazards == []'
    # OpenOCD itself sets the debug registers up again when it finds the chip.
    expect_json truth.json 'all(.left_changed[]; .register | test("TPIU|ITM|DWT_CTRL") | not)'
}

test_a_power_cycle() { expect_to_survive_a_power_cycle dap; }
test_a_power_cycle_under_hla() { expect_to_survive_a_power_cycle hla; }

test_a_target_that_stays_away_fails_the_run_and_keeps_the_recording() {
    start_sampling
    board fault no-target
    sleep 0.5
    kill "$PROBEPROF_PID"
    finish_probeprof 1
    expect_text err 'could not be put back'
    expect_status 0 report run.ppr --format json
    expect_json out 'has_warning("target_lost") and .samples.total > 0'
    board clear no-target
    profile --duration 0.3s
    expect_json out 'has_warning("cleaned_up")'
    expect_target_left_alone
}

test_a_clock_change() {
    start_sampling
    wait_for "the clock to be known" truth_holds '.while_sampling.seconds > 0.7'
    board clock 24000000
    finish_after_more_swo 1.5
    expect_json out 'has_warning("clock_changed") and (.clock_hz / 24e6 - 1 | fabs) < 0.01'
    expect_json out '.method == "swo" and .samples.unknown == 0'
    expect_true_shares out 2
    expect_target_left_alone
}

test_new_firmware() {
    start_sampling
    board load "$FIRMWARE/demo.elf"
    finish_after_more_swo
    expect_json out 'has_warning("target_reset") and .warnings[0].code == "elf_mismatch"'
}

test_the_wrong_elf() {
    start_board steady-72
    start_openocd
    expect_status 0 --duration 1s "$FIRMWARE/steady-64.elf"
    expect_text out 'elf_mismatch: steady-64.elf is not the firmware on the target'
    expect_status 0 --duration 1s "$FIRMWARE/demo.elf"
    expect_text err 'elf_mismatch.*Names and lines will be wrong'
}

test_another_debuggers_breakpoint() {
    start_sampling
    tcl "bp 0x$(arm-none-eabi-nm "$ELF" | sed -n 's/ T TIM2_IRQHandler$//p') 2 hw" >/dev/null
    wait_for "the breakpoint" eval '[[ $(tcl "stm32f1x.cpu curstate") == halted ]]'
    board truth
    local writes
    writes=$(jq .writes truth.json)
    sleep 1
    truth_holds ".writes == $writes and .halts == 1" || fail "something was written while the core was halted"
    tcl 'rbp all; resume'
    finish_after_more_swo
    expect_json out 'has_warning("target_halted") and .gap_s > 0.9 and .intrusion.halts == 0'
    expect_json out 'has_warning("clock_changed") or has_warning("sleep_stops_clock") | not'
    expect_true_shares out 2
}

test_a_core_that_is_halted_at_the_start_is_waited_for() {
    start_board steady-72
    start_openocd
    tcl halt
    board mark
    start_probeprof record "$ELF"
    sleep 3.5 # Longer than the clock may take to be measured.
    truth_holds '.writes == 0' || fail "something was written while the core was halted"
    tcl resume
    board mark
    finish_after_more_swo
    expect_true_shares out 2
}

test_another_tool_changing_the_settings() {
    start_sampling
    tcl 'mmw 0xe0001000 0 0x1000'
    finish_after_more_swo
    expect_json out 'has_warning("settings_changed") and .method == "swo"'
    expect_target_left_alone
}

test_another_tool_turning_trace_off() {
    start_sampling
    tcl 'mmw 0xe000edfc 0 0x1000000'
    finish_after_more_swo
    expect_json out 'has_warning("settings_changed") and .method == "swo" and .samples.unknown == 0'
    # The pause is the other tool's.
    board truth
    expect_json truth.json '.halts == 0 and .stray_writes == [] and .hazards == ["CYCCNT paused"] and .left_changed == []'
}

test_a_clock_that_keeps_changing_is_polled() {
    start_sampling
    local hz
    for hz in 8 72 8 72 8 72 8 72; do
        board clock "${hz}000000"
        sleep 0.4
    done
    kill "$PROBEPROF_PID"
    finish_probeprof 0
    expect_text err 'clock.*keeps changing.*polled instead'
    expect_target_left_alone
}

expect_printing_to_go_on() {
    board mark
    wait_for "the firmware to print" truth_holds '.itm_bytes_written > 200 and .swo.bytes_sent > 200'
    expect_json truth.json '.hazards == []'
}

test_firmware_that_prints_keeps_printing() {
    start_sampling printer
    finish_after_more_swo
    expect_json truth.json '.itm_bytes_written > 0.8 * 1200 * .seconds'
    expect_target_left_alone
    expect_printing_to_go_on
}

test_firmware_that_starts_printing_during_the_run_keeps_printing() {
    start_sampling
    board load "$FIRMWARE/printer.elf"
    finish_after_more_swo
    expect_printing_to_go_on
}

test_firmware_that_prints_only_for_a_debugger_never_hangs() {
    start_sampling printer-passive
    finish_after_more_swo
    expect_json truth.json '.itm_bytes_written > 0'
    expect_target_left_alone
}

run_test "$@"
