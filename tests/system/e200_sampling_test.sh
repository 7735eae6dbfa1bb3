#!/usr/bin/env bash
# top and record on the virtual e200: through the PC FIFO, by stops, and on an event.
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"
# shellcheck source=e200.sh
source "$(dirname "$0")/e200.sh"

ON_MISSES=(-e dcache_linefills --period 2000 --allow-halt --allow-interrupt)

expect_no_stop() {
    expect_json out '.method == "fifo" and .intrusion.halts == 0 and $truth.halts == 0 and $truth.injected == 0'
    expect_given_back
}

# own_chip_file SED_SCRIPT: points the run at a changed copy of the MPC5674F's file.
own_chip_file() {
    sed "$1" "$SOURCE_DIR/configs/targets/mpc5674f.ini" >own.ini
    ON_E200[1]=./own.ini
}

test_top_is_true_and_makes_no_stop() {
    start_e200 e200-steady
    on_e200 0 top --duration 2s --format json
    expect_no_stop
    expect_json out '.samples.total > 100 and .samples.unknown == 0 and .warnings == []'
    # Four standard errors of the largest share.
    expect_true_shares out "$(jq '200 / (.samples.total | sqrt)' out)"
}

test_cmsis_dap_sees_the_sleep_of_vle_firmware() {
    PROBE=cmsis-dap-hs start_e200 e200-vle
    on_e200 0 top --duration 1s --format json
    expect_no_stop
    expect_json out '.functions[0].name == "filter_knock" and (.sleep.share - $truth.sleep_share | fabs) < 0.08'
}

test_the_demo_goes_through_openocd() {
    expect_status 0 demo --target mpc5674f --duration 1s
    expect_text out 'the PC FIFO'
    expect_text out filter_knock
    expect_text out 'Halts +none'
    expect_text out sleep_unseen
    expect_no_text out 'CPU load'
}

test_two_cores_are_sampled_side_by_side() {
    only_in_full_run
    CHIP=mpc5676r start_e200 e200-steady
    on_e200 0 top --core all --duration 2s --format json
    expect_no_stop
    expect_json out 'has_warning("experimental") and $truth.cores[1].fifo_samples > 0
        and [.functions[] | select(.name == "filter_knock").core] == [0]
        and [.functions[] | select(.name == "fill_log").core] == [1]'
}

test_another_elf_is_noticed() {
    start_e200 e200-vle
    ON_E200[-1]=$FIRMWARE/e200-steady.elf
    on_e200 0 top --duration 0.3s --format json
    expect_json out 'has_warning("elf_mismatch")'
}

test_a_power_cycle_is_a_gap() {
    only_in_full_run
    start_e200 e200-steady
    start_probeprof top --duration 2m --format json "${ON_E200[@]}"
    wait_for "samples" truth_holds '.fifo_samples > 50'
    board power-cycle 300
    sleep 0.4
    board mark
    wait_for "samples after it" truth_holds '.fifo_samples > 50'
    kill -INT "$PROBEPROF_PID"
    finish_probeprof 0
    expect_json out 'has_warning("target_lost") and .samples.unknown == 0'
    expect_given_back
}

test_the_miss_map_puts_the_thrasher_first() {
    start_e200 e200-steady
    on_e200 0 record "${ON_MISSES[@]/2000/500}" --duration 1.5s -o misses.ppr
    expect_text err 'will stop the core'
    expect_given_back
    expect_status 0 report misses.ppr --format json
    expect_json out '.method == "event" and .sampled_event == "dcache_linefills" and .event_period == 500
        and .functions[0].name == "lookup_fuel_map" and $truth.functions[0].name == "run_diagnostics"
        and .intrusion.halts == $truth.halts and (.samples.total - $truth.pmu_interrupts | fabs) <= 1
        and (has("sleep") | not)'
    jq -r '"\(.functions[0].samples) of \(.samples.total) samples"' out
}

test_a_miss_map_of_vle_firmware_leaves_its_results_alone() {
    only_in_full_run
    start_e200 e200-vle
    on_e200 0 top "${ON_MISSES[@]/2000/100}" --duration 0.7s --format json
    expect_json out '.functions[0].name == "lookup_fuel_map" and $truth.self_checks.failed == 0'
    expect_given_back
}

test_sampling_on_an_event_needs_both_permissions_and_a_vector_of_its_own() {
    start_e200 e200-shared-vector
    on_e200 1 top -e loads --period 1000 --allow-halt --duration 1s
    expect_text err '--allow-interrupt'
    on_e200 1 top -e loads --period 1000 --allow-interrupt --duration 1s
    expect_text err 'add --allow-halt'
    expect_json truth.json '.halts == 0'
    on_e200 1 top "${ON_MISSES[@]}" --duration 1s
    expect_text err 'vector is shared: IVOR35 and IVOR10 .* tick_vector'
    expect_json truth.json '.halts == 1 and .pmu_interrupts == 0'
    expect_given_back
}

test_the_guardian_disarms_a_killed_miss_map() {
    start_e200 e200-steady
    start_probeprof top --duration 2m "${ON_MISSES[@]/2000/20000}" "${ON_E200[@]}"
    wait_for "arming" truth_holds '.halts > 0 and (.halted | not)'
    kill -KILL "$PROBEPROF_PID"
    wait_for "the guardian" grep -q 'have been undone' err
    expect_given_back
}

test_a_killed_miss_map_is_noticed_and_undone() {
    start_e200 e200-steady
    start_probeprof top --duration 2m "${ON_MISSES[@]/2000/20000}" "${ON_E200[@]}"
    wait_for "arming" truth_holds '.halts > 0 and (.halted | not)'
    kill_probeprof_and_its_guardian
    wait_for "the halt at the vector" truth_holds '.halted'
    on_e200 1 top --duration 0.1s
    expect_text err 'core 0 was LEFT HALTED'
    expect_json truth.json '.halted'
    on_e200 0 top --allow-halt --duration 0.2s --format json
    expect_json out 'has_warning("target_halted") and .samples.total > 0'
    expect_given_back
}

test_a_halt_that_a_killed_run_left_is_undone_through_a_new_openocd() {
    only_in_full_run
    start_e200_for_openocd e200-demo
    start_probeprof top --duration 2m -e cycles --period 10M --allow-halt --allow-interrupt "${ON_E200[@]}"
    wait_for "the first stop" truth_holds '.halts > 0'
    wait_for "arming" truth_holds '.halted | not'
    kill_probeprof_and_its_guardian
    wait_for "the halt at the vector" truth_holds '.halted'
    on_e200 0 top --allow-halt --duration 0.2s --format json
    # OpenOCD resets the TAP when it starts.
    expect_json out 'has_warning("target_halted") and ($truth | (.halted | not) and .left_changed == []
        and .hazards == ["Test-Logic-Reset while attached"])'
}

test_a_core_without_a_fifo_is_sampled_by_stops() {
    start_e200 e200-vle
    own_chip_file 's/classic/55nm/'
    on_e200 1 top --duration 0.5s
    expect_text err 'without a PC FIFO, each sample stops the core'
    on_e200 0 top --duration 0.5s --allow-halt --format json
    expect_json out '.method == "halt" and .samples.total > 3 and .samples.unknown == 0 and $truth.fifo_samples == 0
        and .intrusion.halts == $truth.halts and $truth.injected == 0 and $truth.self_checks.failed == 0'
    expect_given_back
}

test_doctor_sends_no_swd_and_makes_no_stop() {
    start_e200 e200-steady
    expect_status 2 doctor "$ELF"
    expect_text err 'is for an e200, which needs --target'
    on_e200 0 doctor
    expect_text out '^ok +core 0 +runs'
    expect_text out '^ok +stops +counting would stop a core for about'
    board fault censored
    on_e200 1 doctor
    expect_text out '^FAIL +chip +the mpc5674f is censored'
    expect_no_text out 'PCSR'
    expect_json truth.json '.halts == 0'
    expect_given_back
}

test_wrong_targets_and_probes_are_refused_harmlessly() {
    start_e200 e200-steady
    expect_status 2 top --duration 1s "$ELF"
    expect_text err 'is for an e200, which needs --target'
    expect_status 1 top --duration 1s --target mpc5748g "$ELF"
    expect_text err 'its JTAG instructions have 5 bits, not 6'
    on_e200 2 top --duration 1s --core 1
    expect_text err 'there is no core 1'
    on_e200 2 top --duration 1s --method swo
    expect_text err 'neither SWO nor DWT_PCSR'
    on_e200 1 top --duration 1s --probe gdb:127.0.0.1:1 --allow-halt
    expect_text err 'no raw JTAG'
    board fault censored
    on_e200 1 top --duration 1s
    expect_text err 'the mpc5674f is censored'
    board clear censored
    board fault no-target
    on_e200 1 top --duration 1s
    expect_text err 'no chip answers on JTAG'
    own_chip_file 's/0x11/0x0C/'
    on_e200 1 top --duration 1s
    expect_text err '0x0C in once_opcodes, which selects no core'
    expect_given_back
}

test_openocd_is_refused_where_its_scans_would_pause() {
    PROBE=cmsis-dap-hs start_e200 e200-steady
    on_e200 1 top --duration 1s -f interface/cmsis-dap.cfg -f "$SOURCE_DIR/configs/openocd/e200.cfg"
    expect_text err 'ends every scan through Pause-DR'
    expect_text err '--probe cmsis-dap'
    expect_given_back
}

test_openocd_is_refused_with_another_ir_length() {
    start_e200_for_openocd e200-steady
    sed 's/-irlen 10/-irlen 5/' "$SOURCE_DIR/configs/openocd/e200.cfg" >short.cfg
    ON_E200[-2]=short.cfg
    on_e200 1 top --duration 1s
    expect_text err 'declared with -irlen 10'
    expect_given_back
}

run_test "$@"
