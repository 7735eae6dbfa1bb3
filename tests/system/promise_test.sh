#!/usr/bin/env bash
# The first promise: however a run ends, the target is as it was found.
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

start_sampling() {
    start_board steady-72
    start_openocd "${1:-dap}"
    start_probeprof record "$ELF"
    wait_for_swo
}

expect_clean_end_on() {
    start_sampling
    kill "-$1" "$PROBEPROF_PID"
    finish_probeprof 0
    expect_target_left_alone
    expect_status 0 report run.ppr --format json
    expect_json out '.samples.total > 0 and (has_warning("truncated") | not)'
    [[ -z $(ls state/probeprof) ]] || fail "a journal was left"
}

test_after_ctrl_c() { expect_clean_end_on INT; }
test_after_sigterm() { expect_clean_end_on TERM; }
test_after_a_hangup() { expect_clean_end_on HUP; }

test_after_an_error() {
    start_board steady-72 --fault swo-open
    start_openocd
    expect_status 1 --method swo "$ELF"
    expect_target_left_alone
    expect_json truth.json '.swo.samples_due > 0'
}

expect_clean_up_by() {
    kill -KILL "$PROBEPROF_PID"
    finish_probeprof 137
    truth_holds '.left_changed != []' || fail "the killed run had changed nothing"
    "$@"
    expect_json out 'has_warning("cleaned_up")'
    expect_target_left_alone
    [[ -z $(ls state/probeprof) ]] || fail "a journal was left"
}

test_after_kill_and_one_more_run() {
    start_sampling
    expect_clean_up_by profile --method swo --duration 1s
    [[ $(tcl 'stm32f1x.tpiu cget -pin-freq') == 0 ]] || fail "OpenOCD's tpiu object was left configured"
}

test_after_kill_and_a_run_that_only_polls() {
    start_sampling hla
    expect_clean_up_by profile --method pcsr --duration 0.3s
}

profile_through_a_new_openocd() {
    stop_process "$OPENOCD_PID"
    profile -f adapter.cfg -f target/stm32f1x.cfg --duration 0.3s
}

test_after_kill_and_a_run_that_comes_another_way() {
    start_sampling
    expect_clean_up_by profile_through_a_new_openocd
}

test_what_someone_else_changed_stays() {
    start_sampling
    kill -KILL "$PROBEPROF_PID"
    finish_probeprof 137
    tcl 'write_memory 0xe0040010 32 99'
    profile --duration 1s
    board truth
    expect_json truth.json '.left_changed | map([.register, .now]) == [["TPIU_ACPR", 99]]'
}

test_a_second_run_on_the_same_core_is_refused() {
    start_sampling
    local status=0
    "$PROBEPROF" --duration 1s "$ELF" >second 2>&1 || status=$?
    ((status == 1)) || fail "the second run ended with $status"
    expect_text second 'another probeprof is profiling this core'
    sleep 1.5
    kill "$PROBEPROF_PID"
    finish_probeprof 0
    expect_no_text err 'swo_silent|settings_changed'
    expect_target_left_alone
}

test_a_killed_run_takes_its_openocd_with_it() {
    start_board steady-72
    write_adapter_config dap
    start_probeprof record "$ELF" -f adapter.cfg -f target/stm32f1x.cfg
    wait_for_swo
    local openocd
    openocd=$(pgrep -P "$PROBEPROF_PID" openocd)
    kill -KILL "$PROBEPROF_PID"
    wait_for "OpenOCD to end" eval "! ps -o stat= -p $openocd | grep -qv Z"
}

test_a_run_goes_on_without_a_place_for_its_journal() {
    start_board steady-72
    start_openocd
    touch state
    profile --duration 1s
    expect_json out 'has_warning("no_journal")'
    expect_target_left_alone
}

run_test "$@"
