#!/usr/bin/env bash
# The profile through real OpenOCD, against the board's own count.
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

# expect_true_profile MHZ METHOD POINTS: with no --clock.
expect_true_profile() {
    start_board "steady-$1"
    start_openocd
    profile --target stm32f103 --method "$2" --duration 5s
    expect_true_shares out "$3"
    expect_json out ".method == \"$2\" and .target == \"stm32f103\" and .intrusion.halts == 0"
    expect_json out '(.clock_hz / $truth.clock_hz - 1 | fabs) < 0.01'
    expect_json out '.samples | .total > 5000 and .unknown == 0 and .sleep > 0'
    expect_json out 'has_warning("elf_mismatch") or has_warning("clock_changed") or has_warning("damaged") | not'
    expect_target_left_alone
}

test_swo_at_8_mhz() { expect_true_profile 8 swo 1; }
test_swo_at_64_mhz() { expect_true_profile 64 swo 1; }
test_swo_at_72_mhz() { expect_true_profile 72 swo 1; }
test_pcsr_at_8_mhz() { expect_true_profile 8 pcsr 3; }
test_pcsr_at_64_mhz() { expect_true_profile 64 pcsr 3; }
test_pcsr_at_72_mhz() { expect_true_profile 72 pcsr 3; }

test_hla_driver_by_swo() {
    start_board steady-72
    start_openocd hla
    profile --duration 3s
    expect_json out '.method == "swo" and .samples.polled > 0'
    expect_true_shares out 1
    expect_target_left_alone
}

test_hla_driver_by_single_reads() {
    start_board steady-72
    start_openocd hla
    profile --method pcsr --duration 5s
    expect_true_shares out 3
    expect_target_left_alone
}

# With no shortcut of the adapter's, OpenOCD's own sampler is the fast way. Its histogram cannot span flash and RAM.
test_old_stlink_firmware_is_polled_without_a_halt() {
    start_board steady-72 --stlink V2J28 --latency-us 50
    start_openocd
    profile --method pcsr --duration 5s
    expect_true_shares out 3
    expect_json out 'any(.functions[]; .address >= 536870912)'
    expect_target_left_alone
}

test_openocd_is_started_from_files_and_ended() {
    start_board steady-72
    write_adapter_config dap
    mv adapter.cfg 'my {odd} [name] $x.cfg'
    start_probeprof record "$ELF" -f 'my {odd} [name] $x.cfg' -f target/stm32f1x.cfg --duration 1s
    wait_for "OpenOCD to start" pgrep -P "$PROBEPROF_PID" openocd >child
    finish_probeprof 0
    ! kill -0 "$(cat child)" 2>/dev/null || fail "OpenOCD is still running"
    expect_status 0 report run.ppr --format json
    expect_json out '.target == "stm32f1" and .samples.total > 1000'
    [[ -z $(ls tmp) ]] || fail "temporary files were left: $(ls tmp)"
}

test_a_target_file_without_a_tpiu_object_gets_one() {
    start_board steady-72
    mkdir target
    cat >target/stm32f1x.cfg <<'CONFIG'
transport select dapdirect_swd
swd newdap chip cpu -expected-id 0x1ba01477
dap create chip.dap -chain-position chip.cpu
target create chip.cpu cortex_m -dap chip.dap
adapter speed 1000
CONFIG
    start_openocd
    [[ -z $(tcl 'tpiu names') ]] || fail "the stock target file was used"
    profile --method swo --duration 2s
    expect_true_shares out 1.5
    expect_target_left_alone
}

test_a_capture_that_the_user_started_is_shared_and_kept() {
    start_board printer
    start_openocd dap -c 'stm32f1x.tpiu configure -protocol uart -traceclk 72000000 -pin-freq 2000000 -output text.swo' \
        -c 'stm32f1x.tpiu enable'
    profile --method swo --duration 1.5s
    expect_target_left_alone
    local size
    size=$(stat -c %s text.swo)
    wait_for "the user's capture to go on" eval "((\$(stat -c %s text.swo) > $size + 500))"
}

test_the_event_scripts_of_the_tpiu_object_are_set_aside_and_kept() {
    start_board steady-72
    start_openocd dap -c 'stm32f1x.tpiu configure -event pre-enable {mww 0x20004000 1}'
    profile --method swo --duration 1.5s
    expect_target_left_alone
    [[ $(tcl 'stm32f1x.tpiu cget -event pre-enable') == 'mww 0x20004000 1' ]] || fail "the script was not put back"
}

test_a_very_slow_wire() {
    start_board steady-72
    start_openocd dap -c 'adapter speed 15'
    profile --method pcsr --duration 2s
    expect_json out '.samples.total > 50'
    expect_target_left_alone
}

test_polling_does_not_flood_the_log_of_openocd() {
    start_board steady-72
    start_openocd
    profile --duration 1s
    (($(wc -c <openocd.log) < 4000)) || fail "OpenOCD logged $(wc -c <openocd.log) bytes"
}

test_overrides_are_obeyed_and_put_back() {
    start_board steady-72
    start_openocd
    local speed
    speed=$(tcl 'adapter speed')
    profile --clock 72MHz --baud 1M --rate 5k --speed 4M --duration 1.5s
    expect_json out '.clock_hz == 72000000 and .baud == 1000000 and .period_cycles == 14336'
    [[ $(tcl 'adapter speed') == "$speed" ]] || fail "the adapter's speed was left changed"
    expect_target_left_alone
}

test_sleep_is_found_when_pcsr_reads_all_ones() {
    start_board steady-72 --fault pcsr-sleep-ones
    start_openocd
    profile --method pcsr --duration 2s
    expect_true_shares out 3
}

test_demo_prints_a_table_and_cleans_up() {
    start_probeprof demo --duration 1.5s
    wait_for "the board and OpenOCD" eval '(($(pgrep -P "$PROBEPROF_PID" | tee children | wc -l) == 2))'
    finish_probeprof 0
    expect_text out '%.* fir_filter +filter\.c'
    expect_text out '\[sleep\]'
    ! xargs ps -p <children >/dev/null || fail "the demo left a process"
    [[ -z $(ls tmp) ]] || fail "temporary files were left: $(ls tmp)"
}

run_test "$@"
