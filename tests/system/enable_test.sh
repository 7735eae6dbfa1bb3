#!/usr/bin/env bash
# `enable`, a logic analyser's capture and `report` give the true profile, and `disable` puts the target back.
# shellcheck source=native.sh
source "$(dirname "$0")/native.sh"

# capture FILE MS: records the pin, and leaves the truth of just that time in window.json.
capture() {
    local connection reply
    exec {connection}<>"/dev/tcp/127.0.0.1/$CONTROL_PORT"
    # In one write, so that the board does not run between them.
    cat >&"$connection" <<<"mark"$'\n'"wave $2 $PWD/$1"$'\n'truth
    for _ in mark wave truth; do
        read -r -t 60 reply <&"$connection"
        [[ $reply == ok ]] || fail "the board answered '$reply'"
    done
    exec {connection}>&-
    cp truth.json window.json
}

# expect_true_capture FILE CODE BAUD PERIOD
expect_true_capture() {
    capture "$1" 40
    expect_status 0 report "$1" --elf "$ELF" --format json
    expect_json out "(.line | startswith(\"$2\")) and (.baud / $3 - 1 | fabs) < 0.005"
    expect_json out "(.samples.total / (40 * 72000 / $4) - 1 | fabs) < 0.002"
    expect_json out '.overflows + .samples.damaged + .samples.unknown == 0 and .sleep.share > 0.02'
    expect_true_shares out 0.5 "$(jq -c '{functions, sleep_share}' window.json)"
    rm "$1"
}

expect_samples_on_the_pin() {
    board wave 5 "$PWD/pin.bin"
    expect_status 0 report pin.bin --format json
    expect_json out '(.samples.total - 1875 | fabs) < 5 and (.baud / 24e6 - 1 | fabs) < 0.005'
}

expect_put_back() {
    expect_status 0 disable "$@"
    expect_text out 'settings are back'
    expect_no_text err .
    expect_target_left_alone
}

test_nrz_on_a_native_probe() {
    start_usb_board jlink-hs steady-72
    expect_status 0 enable --baud 24M --clock 72M
    expect_text out '^Pin +PB3'
    expect_text out '^Line +NRZ at 24 Mbaud'
    expect_text out '^Period +192 cycles, 375000 samples'
    for name in pin.vcd pin.csv pin.bin; do expect_true_capture "$name" NRZ 24e6 192; done
}

test_manchester_on_a_native_probe() {
    start_usb_board stlink-v2 steady-72
    expect_status 0 enable --baud 24M --line-code manchester --clock 72M
    expect_text out '^Line +Manchester at 18 Mbaud'
    expect_text err 'runs at 18 Mbaud, not 24'
    expect_true_capture pin.bin Manchester 18e6 256

    expect_status 0 enable --baud 36M --rate 375k --line-code manchester --clock 72M
    expect_no_text err 'runs at'
    for name in pin.vcd pin.csv pin.bin; do expect_true_capture "$name" Manchester 36e6 192; done
}

test_the_clock_is_measured_and_all_is_put_back() {
    local kind
    for kind in $(kinds cmsis-dap-hs); do
        start_usb_board "$kind" nested
        expect_status 0 enable --baud 24M
        expect_text out 'MHz \(measured'
        expect_text out '^Period +192 cycles'
        expect_samples_on_the_pin
        expect_put_back
        expect_status 0 disable
        expect_text out 'nothing .*to put back'
        remove_board
    done
}

test_through_a_running_openocd() {
    start_board nested
    start_openocd dap
    expect_status 0 enable --baud 24M --clock 72M
    expect_samples_on_the_pin
    expect_put_back
}

test_swo_outlives_a_started_openocd() {
    start_usb_board cmsis-dap-hs nested
    local files=(-f interface/cmsis-dap.cfg -f target/stm32f1x.cfg)
    expect_status 0 enable --baud 24M --clock 72M "${files[@]}"
    expect_samples_on_the_pin
    expect_status 0 disable "${files[@]}"
    expect_text out 'settings are back'
    board wave 5 "$PWD/quiet.vcd"
    expect_status 1 report quiet.vcd
}

test_exceptions_and_text_are_captured() {
    start_usb_board jlink-hs nested
    expect_status 0 enable --baud 24M --clock 72M --exceptions --itm-port 0
    board wave 50 "$PWD/pin.bin"
    expect_status 0 report pin.bin --elf "$ELF" --clock 72M --format json
    expect_json out '.samples.total > 1000 and (.exceptions | length) > 1 and all(.exceptions[]; .count > 0)'
    expect_json out '.text[0].text | contains("line ")'
    expect_put_back
}

test_disable_cleans_up_after_a_kill() {
    start_board nested
    start_openocd dap
    start_probeprof --method swo --clock 72M --duration 60s "$ELF"
    wait_for_swo
    expect_status 1 disable
    expect_text err 'another probeprof'
    stop_process "$PROBEPROF_PID"
    truth_holds '.left_changed != []' || fail "the killed run left nothing"
    expect_put_back
}

test_a_refusal_changes_nothing() {
    expect_status 2 enable --line-code morse
    expect_status 1 enable --target am275x
    expect_text err 'only a Cortex-M has SWO'
    start_usb_board cmsis-dap-hs nested
    expect_status 1 enable --baud 19200 --clock 72M
    expect_text err 'too slow for a 72 MHz core'
    expect_target_left_alone
    expect_status 0 enable --baud 2M --rate 375k --clock 72M
    expect_text err 'will drop some'
    XDG_STATE_HOME=$PWD/other expect_status 0 disable
    expect_text err 'PC samples are on'
    expect_put_back
}

run_test "$@"
