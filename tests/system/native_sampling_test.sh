#!/usr/bin/env bash
# The native drivers give the true profile, through the unmodified USB libraries.
# shellcheck source=native.sh
source "$(dirname "$0")/native.sh"

NOISY_WIRE=(--fault swd-wait=7 --fault swd-parity=500)

# expect_true_profile KIND METHOD [BOARD OPTION...]: SWO is what a run with no options must choose.
expect_true_profile() {
    local kind=$1 method=$2 options=()
    shift 2
    echo "$kind, $method $*"
    [[ $method == swo ]] || options=(--method "$method")
    start_usb_board "$kind" steady-72 "$@"
    profile --duration 2s "${options[@]}"
    board truth
    expect_json out ".method == \"$method\" and .target == \"stm32f1\" and .gap_s == 0 and .samples.total > 1000"
    expect_json out '.samples.unknown + .samples.damaged == 0 or $truth.swo.bytes_dropped_in_probe > 0'
    expect_true_shares out "$(jq '2 + 150 / (.samples.total | sqrt)' out)"
    expect_target_left_alone 0 0
    remove_board
}

# expect_whole_matrix KIND...
expect_whole_matrix() {
    only_in_full_runs
    local kind method
    for kind in "$@"; do
        for method in swo pcsr; do
            expect_true_profile "$kind" "$method"
            expect_true_profile "$kind" "$method" "${NOISY_WIRE[@]}"
        done
    done
}

test_jlink() {
    expect_true_profile jlink-hs swo
    expect_true_profile jlink-fs pcsr "${NOISY_WIRE[@]}"
}

test_cmsis_dap() {
    expect_true_profile cmsis-dap-hs swo "${NOISY_WIRE[@]}"
    expect_true_profile cmsis-dap-v1 pcsr
}

test_stlink() {
    expect_true_profile stlink-v2 swo
    expect_true_profile stlink-v3 pcsr "${NOISY_WIRE[@]}"
}

test_every_jlink() {
    expect_whole_matrix jlink-fs jlink-hs
}

test_every_cmsis_dap() {
    expect_whole_matrix cmsis-dap-fs cmsis-dap-hs cmsis-dap-v1
}

test_every_stlink() {
    expect_whole_matrix stlink-v2 stlink-v2-1 stlink-v3
}

test_a_run_shorter_than_its_set_up_has_samples() {
    start_usb_board cmsis-dap-v1 steady-72
    profile --duration 1ms
    expect_json out '.samples.total > 0'
}

test_a_probe_without_swo_polls() {
    start_usb_board cmsis-dap-noswo steady-72
    profile --duration 0.5s
    expect_json out '.method == "pcsr" and any(.warnings[]; .message | test("cannot capture SWO"))'
    expect_target_left_alone 0 0
}

test_a_wch_link_is_known_by_its_id() {
    start_usb_board cmsis-dap-wch steady-8
    profile --duration 0.2s
    expect_json out '(.probe | test("WCH-Link")) and .samples.total > 0'
}

test_cmsis_dap_firmware_that_sends_empty_packets_or_has_no_queue() {
    local fault
    for fault in usb-empty-packets usb-no-queue; do
        start_usb_board cmsis-dap-fs steady-8 --fault "$fault"
        profile --duration 0.5s --method pcsr
        expect_json out '.samples.total > 100 and .samples.unknown == 0 and (has_warning("elf_mismatch") | not)'
        expect_target_left_alone 0 0
        remove_board
    done
}

test_old_firmware_and_an_odd_voltage_only_warn() {
    start_usb_board stlink-v2 steady-72 --stlink V2J17 --fault low-voltage --fault clone
    profile --duration 1s --method pcsr
    expect_json out '.samples.total > 50 and .samples.unknown == 0'
    expect_text err 'warning.*V2J17 reads one word at a time.*V2J32'
    expect_text err 'warning.*1\.20 V'
    expect_target_left_alone 0 0
}

# expect_wire_clock FIRMWARE CONDITION BOARD-FAULT [OPTION...]
expect_wire_clock() {
    start_usb_board cmsis-dap-hs "$1" --fault "max-wire-hz=$3"
    profile --duration 0.8s --method pcsr "${@:4}"
    expect_json out '.gap_s == 0 and .samples.unknown == 0'
    expect_target_left_alone 0 0
    expect_json truth.json ".link.wire_hz | $2"
    remove_board
}

test_the_wire_clock() {
    expect_wire_clock steady-72 '. == 12000000' 50000000
    expect_wire_clock steady-8 '. > 1200000 and . <= 8000000 / 6' 50000000
    expect_wire_clock steady-72 '. > 4000000 and . <= 6000000' 6000000
    expect_wire_clock steady-8 '. == 24000000' 50000000 --speed 24M
}

test_a_wire_that_worsens_is_slowed() {
    start_usb_board jlink-hs steady-72
    start_probeprof --format json --method pcsr "$ELF" --duration 60s
    wait_for "the fast clock" truth_holds '.link.wire_hz == 12000000'
    board fault max-wire-hz=3000000
    wait_for "a slower clock" truth_holds '.link.wire_hz <= 3000000'
    kill -INT "$PROBEPROF_PID"
    finish_probeprof 0
    expect_json out '.samples.unknown == 0'
    expect_target_left_alone 0 0
}

# expect_to_outlast_a_power_cut KIND
expect_to_outlast_a_power_cut() {
    start_usb_board "$1" steady-72
    start_probeprof --format json "$ELF" --duration 60s
    wait_for_swo
    board power-cycle 100
    board mark
    wait_for "SWO after the cut" truth_holds '.seconds > 1 and .while_sampling.seconds > 0.75 * .seconds'
    kill -INT "$PROBEPROF_PID"
    finish_probeprof 0
    expect_json out '.method == "swo" and .gap_s > 0.09 and .samples.total > 4000 and .samples.unknown == 0'
    expect_target_left_alone 0 0
    remove_board
}

test_a_host_that_stands_still_for_longer_than_a_transfer_may_take() {
    only_in_full_runs
    local kind
    for kind in $(kinds stlink-v2-1); do
        start_usb_board "$kind" steady-8
        start_probeprof record --method pcsr "$ELF"
        wait_for "samples" truth_holds '.link.pcsr_reads > 1000'
        for _ in 1 2; do
            kill -STOP "$PROBEPROF_PID"
            sleep 1.7
            kill -CONT "$PROBEPROF_PID"
            sleep 0.2
        done
        kill "$PROBEPROF_PID"
        finish_probeprof 0
        remove_board
    done
}

test_a_power_cut() {
    only_in_full_runs
    local kind
    for kind in $(kinds); do expect_to_outlast_a_power_cut "$kind"; done
}

run_test "$@"
