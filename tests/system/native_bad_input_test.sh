#!/usr/bin/env bash
# Choosing a USB probe, and what can go wrong with one.
# shellcheck source=native.sh
source "$(dirname "$0")/native.sh"

# expect_each_to_fail FAULT CAUSE HINT KIND...
expect_each_to_fail() {
    local kind
    for kind in $(kinds "${@:4}"); do
        echo "$kind"
        start_usb_board "$kind" steady-8 --fault "$1"
        expect_failure "$2" "$3"
        expect_target_left_alone 0 0
        remove_board
    done
}

test_no_probe() {
    use_usb
    ELF=$FIRMWARE/demo.elf
    expect_failure 'no J-Link, CMSIS-DAP or ST-Link probe is plugged in, and no OpenOCD' 'cable that carries data'
    expect_failure 'no jlink probe is plugged in' 'list probes' --probe jlink
    expect_status 0 list probes
    expect_text out '^No J-Link, CMSIS-DAP or ST-Link probe'
}

test_several_probes() {
    start_usb_board jlink-hs steady-8 --usb-serial 000260112233
    start_usb_board stlink-v2-1 steady-8 --usb-serial CLONE --usb-port 4
    start_usb_board stlink-v3 steady-8 --usb-serial CLONE --usb-port 5
    expect_status 2 --duration 1s "$ELF"
    expect_text err 'several probes are plugged in: jlink:260112233, stlink:1-4, stlink:1-5$'
    expect_status 2 --probe stlink:CLONE "$ELF"
    expect_text err 'several probes are plugged in: stlink:1-4, stlink:1-5$'
    expect_failure 'no stlink probe with the serial number or USB path 1-9' 'stlink:1-4' --probe stlink:1-9
    expect_status 0 list probes
    expect_text out '^jlink:260112233 +1-[0-9]+ +1366:[0-9a-f]{4} J-Link'
    expect_text out '^stlink:1-4 +1-4 +0483:374b '
    truth_holds '.link.round_trips == 0' || fail "a probe that was not chosen got a command"

    profile --duration 0.1s --probe JLink:260112233
    expect_json out '.probe | test("J-Link")'
    profile --duration 0.1s --probe stlink:1-5
    expect_json out '.probe | test("ST-Link V3")'
}

test_a_running_openocd_comes_first() {
    start_usb_board cmsis-dap-fs steady-8
    start_usb_openocd cmsis-dap-fs stm32f1x
    profile --duration 0.2s
    expect_json out '.probe | test("OpenOCD")'
    expect_failure 'is held by another program' '--probe openocd' --probe cmsis-dap
}

test_no_permission() {
    expect_each_to_fail usb-no-permission 'no permission to open the .* at USB 1-' \
        '/etc/udev/rules.d/.*ATTRS\{idVendor\}=="[0-9a-f]{4}".*TAG\+="uaccess"$' jlink-fs cmsis-dap-v1
    start_usb_board stlink-v3 steady-8 --fault usb-no-permission
    expect_status 0 list probes
    expect_text out '^stlink:.*no permission'
    expect_status 1 doctor
    expect_text out 'permissions .*no permission to open'
    expect_text out 'idVendor\}=="0483"'
}

test_held_by_another_program() {
    expect_each_to_fail usb-busy 'is held by another program' 'end the debugger' jlink-fs cmsis-dap-hs stlink-v2
}

test_a_second_run_leaves_the_first_alone() {
    local kind status
    for kind in $(kinds jlink-hs); do
        start_usb_board "$kind" steady-8
        start_probeprof --format json --method pcsr --duration 60s "$ELF"
        wait_for "samples" truth_holds '.link.pcsr_reads > 1000'
        status=0
        "$PROBEPROF" --duration 1s "$ELF" >second 2>&1 || status=$?
        ((status == 1)) || fail "the second run on $kind ended with $status"
        expect_text second 'is held by another program'
        kill -INT "$PROBEPROF_PID"
        finish_probeprof 0
        expect_json out '.gap_s == 0'
        expect_target_left_alone 0 0
        remove_board
    done
}

test_no_target() {
    expect_each_to_fail no-target 'no target answers .*silent on SWD' "check the board's power" jlink-hs stlink-v3
}

test_a_locked_chip() {
    expect_each_to_fail locked 'the chip is locked' 'never unlocks' cmsis-dap-hs stlink-v3
}

test_a_stalled_bus() {
    expect_each_to_fail swd-wait=1 'keeps answering WAIT' '' jlink-hs
}

test_a_transfer_that_was_left_stuck_is_aborted() {
    local kind
    for kind in cmsis-dap-hs jlink-hs; do
        start_usb_board "$kind" steady-8 --fault swd-stall=1000000000
        profile --duration 0.2s --method pcsr
        expect_json out '.samples.total > 0 and .gap_s == 0'
        expect_target_left_alone 0 0
        remove_board
    done
}

test_short_replies() {
    expect_each_to_fail usb-short-reply 'sent a short' 'plug it in again' cmsis-dap-fs stlink-v3
}

test_garbled_replies() {
    expect_each_to_fail usb-garbage-reply 'malformed reply|sent a short reply' 'plug it in again' cmsis-dap-hs stlink-v3
}

test_a_probe_that_never_answers() {
    expect_each_to_fail usb-stall 'does not answer|short reply, or none' 'plug it in again' cmsis-dap-fs
}

# expect_recording_to_survive KIND FAULT CAUSE: and the next run puts the chip back.
expect_recording_to_survive() {
    echo "$1, $2"
    rm -f run.ppr
    start_usb_board "$1" steady-72
    start_probeprof record --duration 60s -o run.ppr "$ELF"
    wait_for "SWO samples" truth_holds '.swo.samples_due > 5000'
    board fault "$2"
    finish_probeprof 1
    expect_text err "^probeprof: .*($3)"
    expect_status 0 report run.ppr --format json
    expect_json out '.samples.total > 100 and .samples.unknown == 0'
    board clear "$2"
    profile --duration 0.2s
    board truth
    # Whether the debug port had been powered before the first run can no longer be told.
    expect_json truth.json '.halts == 0 and .resets == 0 and .stray_writes == []
        and all(.left_changed[]; .register == "DP_CTRL_STAT")'
    remove_board
}

test_a_pulled_cable() {
    local kind
    for kind in $(kinds cmsis-dap-hs); do expect_recording_to_survive "$kind" usb-unplug 'was unplugged'; done
}

# expect_recordings_to_survive FAULT CAUSE
expect_recordings_to_survive() {
    only_in_full_runs
    local kind
    for kind in $(kinds); do expect_recording_to_survive "$kind" "$@"; done
}

test_short_replies_in_mid_run() {
    expect_recordings_to_survive usb-short-reply 'sent a short'
}

test_garbled_replies_in_mid_run() {
    expect_recordings_to_survive usb-garbage-reply 'malformed reply|sent a short reply|reported a failure'
}

test_no_replies_in_mid_run() {
    expect_recordings_to_survive usb-stall 'does not answer|short reply, or none'
}

test_what_an_earlier_program_left() {
    local kind
    for kind in $(kinds jlink-fs); do
        echo "$kind"
        start_usb_board "$kind" steady-72 --fault usb-stale-replies --fault leftover-state
        start_probeprof --duration 60s "$ELF"
        wait_for "SWO samples" truth_holds '.swo.samples_due > 1000'
        stop_process "$PROBEPROF_PID"
        profile --duration 2s
        expect_json out '.method == "swo" and .samples.unknown == 0 and .intrusion.halts == 0'
        remove_board
    done
}

run_test "$@"
