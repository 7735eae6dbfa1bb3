#!/usr/bin/env bash
# SWO from a serial adapter or a TCP port, while the probe does the set-up.
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"
# shellcheck source=usb.sh
source "$(dirname "$0")/usb.sh"
# shellcheck source=gdb.sh
source "$(dirname "$0")/gdb.sh"

# The probe of this board cannot capture, so whatever comes by SWO has come from elsewhere.
start_board_with_outlets() {
    start_board "${1:-steady-72}" --swo-tcp --swo-serial --fault no-swo-probe
    find_swo_outlets
}

# start_idle_source: a second board, whose outlets stay silent. Sets IDLE_PID, IDLE_PORT and IDLE_SERIAL.
start_idle_source() {
    mkdir idle
    cd idle || exit
    start_board_with_outlets sleepy
    IDLE_PID=$BOARD_PID IDLE_PORT=$SWO_PORT IDLE_SERIAL=$SWO_SERIAL
    cd ..
}

expect_true_swo_profile() {
    expect_json out '.method == "swo" and .samples.total > 10000 and .samples.unknown == 0'
    expect_true_shares out 1.5
    expect_target_left_alone "${1:-0}"
}

test_serial_at_the_usual_rate() {
    start_board_with_outlets
    start_openocd
    local settings
    settings=$(stty -g -F "$SWO_SERIAL")
    profile --swo-from "serial:$SWO_SERIAL" --duration 2s
    expect_true_swo_profile
    [[ $(stty -g -F "$SWO_SERIAL") == "$settings" ]] || fail "the port's settings were not put back"
}

test_serial_at_an_odd_rate_with_a_gdb_server() {
    start_board_with_outlets steady-64
    start_gdb_server
    expect_status 0 record --probe "gdb:localhost:$GDB_PORT" --allow-halt --swo-from "serial:$SWO_SERIAL" \
        --baud 1280000 --duration 2s "$ELF"
    expect_status 0 report run.ppr
    expect_text out '1\.28 ?Mbaud'
    expect_status 0 report run.ppr --format json
    expect_true_swo_profile 1
}

test_serial_with_a_usb_probe_that_has_no_swo() {
    start_usb_board cmsis-dap-noswo steady-72 --swo-serial
    profile --swo-from "serial:$SWO_SERIAL" --duration 2s
    expect_true_swo_profile
}

test_tcp_with_a_gdb_server() {
    start_board_with_outlets
    start_gdb_server
    profile --probe "gdb:localhost:$GDB_PORT" --allow-halt --swo-from "tcp:localhost:$SWO_PORT" --baud 2M \
        --duration 2s
    expect_true_swo_profile 1
}

# A pty holds a small part of what comes in this second.
test_serial_is_read_while_the_probe_is_busy() {
    start_board_with_outlets
    start_openocd
    start_probeprof --format json --swo-from "serial:$SWO_SERIAL" --baud 2M --duration 60s "$ELF"
    wait_for_swo
    kill -STOP "$OPENOCD_PID"
    sleep 1
    kill -CONT "$OPENOCD_PID"
    wait_for "more samples" truth_holds '.swo.samples_due > 70000'
    kill -INT "$PROBEPROF_PID"
    board truth
    expect_json truth.json '.swo.bytes_dropped_in_probe == 0'
    finish_probeprof 0
    expect_json out '.samples.total > 65000'
    expect_true_swo_profile
}

expect_polling_once_gone() {
    finish_probeprof 0
    expect_status 0 report run.ppr --format json
    expect_json out "any(.warnings[]; .message | test(\"$1.*polled instead\"))"
    expect_json out '.duration_s >= 3 and .samples.total > 0'
}

test_a_serial_port_that_goes_away() {
    start_idle_source
    start_board_with_outlets
    start_openocd
    start_probeprof record --swo-from "serial:$IDLE_SERIAL" --duration 3s "$ELF"
    wait_for "SWO" truth_holds '.swo.samples_due > 0'
    stop_process "$IDLE_PID"
    expect_polling_once_gone 'went away'
    expect_target_left_alone
}

# The server is OpenOCD's own SWO port, which fixes the rate, and which `disable` closes.
test_a_server_that_goes_away_in_mid_run() {
    start_idle_source
    stop_process "$IDLE_PID" # That leaves a free port.
    start_board steady-72
    start_openocd dap -c 'init; stm32f1x.tpiu configure -protocol uart -traceclk 72000000 -pin-freq 500000' \
        -c "stm32f1x.tpiu configure -output :$IDLE_PORT; stm32f1x.tpiu enable"
    start_probeprof record --swo-from "tcp:127.0.0.1:$IDLE_PORT" --baud 500k --duration 3s "$ELF"
    wait_for_swo
    tcl 'stm32f1x.tpiu disable' >/dev/null
    expect_polling_once_gone 'closed the connection'
    expect_true_shares out 3
}

test_a_silent_source() {
    start_idle_source
    start_board_with_outlets
    start_openocd
    expect_status 1 --method swo --swo-from "tcp:localhost:$IDLE_PORT" --duration 30s "$ELF"
    tr -s ' \n' ' ' <err >message
    expect_text message 'nothing comes from its SWO pin.*is capturing at 1000000 baud'
    expect_target_left_alone
}

test_bad_sources() {
    start_idle_source
    expect_status 1 --swo-from serial:ttyUSB9 "$ELF"
    expect_text err 'cannot open ttyUSB9: No such file'
    touch plain
    mkfifo pipe
    for path in plain pipe idle /dev/null; do
        expect_status 1 --swo-from "serial:$path" "$ELF"
        expect_text err 'is not a serial port'
    done
    for source in ttyUSB0 serial: tcp: tcp:localhost tcp:localhost:70000 udp:1; do
        expect_status 2 --swo-from "$source" "$ELF"
        expect_text err 'write it like.*tcp:'
    done
    local holder
    exec {holder}<"$IDLE_SERIAL"
    flock "$holder"
    expect_status 1 --swo-from "serial:$IDLE_SERIAL" "$ELF"
    expect_text err 'another program is using'
    stop_process "$IDLE_PID"
    expect_status 1 --swo-from "tcp:127.0.0.1:$IDLE_PORT" "$ELF"
    expect_text err 'cannot reach an SWO server.*refused'
}

test_a_serial_port_without_permission() {
    start_idle_source
    chmod 0 "$IDLE_SERIAL"
    local unprivileged=() status=0
    ((EUID != 0)) || unprivileged=(setpriv --bounding-set '-dac_override,-dac_read_search')
    "${unprivileged[@]}" true || skip "root cannot give up its rights here"
    "${unprivileged[@]}" "$PROBEPROF" --swo-from "serial:$IDLE_SERIAL" "$ELF" >out 2>err </dev/null || status=$?
    ((status == 1)) || fail "probeprof ended with $status, not 1"
    expect_text err 'Permission denied'
    expect_text err 'dialout'
}

run_test "$@"
