#!/bin/bash
# Call stacks and branch records, through each kind of probe and into a recording.
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"
# shellcheck source=usb.sh
source "$(dirname "$0")/usb.sh"

# The firmware is costly to emulate, so each test slows its clock.

# Every stack is the board's own, address for address, and the core runs on as it was.
expect_true_stacks() {
    board truth
    # shellcheck disable=SC2016
    expect_json "$1" '.call_stacks[0] as $all | $all.samples > 0 and $all.samples == $all.ends.complete
        and ([$all.stacks[] | [.frames[] | select(.inlined | not).address] as $path | range(.samples) | $path] | sort)
            == ([$truth.stacks[].addresses] | sort)
        and .intrusion.halts == $truth.halts and .intrusion.longest_halt_s > 0
        and (has_warning("target_halted") | not)'
    expect_target_left_alone "$(jq .intrusion.halts "$1")"
    jq -c '.intrusion + {truly_s: $truths[0].halted_s}' --slurpfile truths truth.json "$1"
}

record_stacks() {
    start_probeprof record --stacks --allow-halt --halt-budget 30% -o run.ppr "$@" "$ELF"
    wait_for "some stops" truth_holds '.halts >= 6'
    kill -INT "$PROBEPROF_PID"
    finish_probeprof 0
    expect_text err 'will stop the core, for about [0-9.]+ ms each time. PWM outputs, radios and watchdogs'
    expect_status 0 report run.ppr --format json
    expect_true_stacks out
}

test_through_openocd_and_without_the_elf() {
    start_board calls-8
    board clock 500000
    start_openocd dap
    cp "$ELF" app.elf
    ELF=app.elf record_stacks
    expect_no_text openocd.log 'halted due to|external resume'
    mv out with-elf.json
    rm app.elf
    expect_status 0 report run.ppr --format json
    [[ $(jq .call_stacks out) == "$(jq .call_stacks with-elf.json)" ]] || fail "the names need the ELF"
    expect_status 0 report run.ppr
    expect_text out '^Call stacks: [0-9]+ taken'
    expect_text out '^ 100.0% .* main$'
    expect_text out '^Halts .* the longest [0-9.]+ ms'
}

test_through_a_cmsis_dap() {
    start_usb_board cmsis-dap-hs calls-8
    board clock 500000
    record_stacks
}

is_frozen_in_a_stop() {
    kill -STOP "$PROBEPROF_PID"
    sleep 0.02
    truth_holds .halted && return
    kill -CONT "$PROBEPROF_PID"
    return 1
}

test_a_run_that_is_killed_in_a_stop_leaves_the_core_running() {
    start_usb_board stlink-v2 calls-8
    board clock 500000
    start_probeprof record --stacks --allow-halt --halt-budget 50% "$ELF"
    wait_for "a stop" is_frozen_in_a_stop
    kill -KILL "$PROBEPROF_PID"
    wait_for "the guardian" grep -q 'have been undone' err
    truth_holds '(.halted | not) and .left_changed == []' || fail "the target was not put back"
}

test_through_the_other_probes() {
    [[ ${PP_FULL_TESTS:-} == 1 ]] || skip "only in full runs"
    local kind
    for kind in jlink-hs stlink-v2; do
        start_usb_board "$kind" calls-8
        board clock 500000
        record_stacks --probe "${kind%-*}"
    done
}

test_through_the_hla_driver() {
    [[ ${PP_FULL_TESTS:-} == 1 ]] || skip "only in full runs"
    start_board calls-8
    board clock 500000
    start_openocd hla
    record_stacks
}

test_reads_stacks_through_the_cache() {
    start_board nested-m7 --chip stm32h743
    board clock 500000
    write_adapter_config dap
    serve_openocd -f target/stm32h7x.cfg
    tcl 'stm32h7x.dap apcsw 0 0x08000000' >/dev/null
    start_probeprof record --method halt --stacks --allow-halt --halt-budget 30% "$ELF"
    wait_for "a stop" truth_holds '.halts >= 1'
    [[ $(tcl 'expr {[lindex [stm32h7x.dap apcsw] end] >> 27 & 1}') == 1 ]] || fail "the port is not cacheable"
    kill -INT "$PROBEPROF_PID"
    finish_probeprof 0
}

test_stops_only_with_leave() {
    start_board calls-8 --fault pcsr-zero
    board clock 500000
    start_openocd dap
    expect_status 1 --stacks --duration 1s "$ELF"
    expect_text err 'add --allow-halt'
    expect_status 1 --method halt --allow-halt --max-halt 1us --duration 1s "$ELF"
    expect_text err '--max-halt allows 0.001 ms'
    expect_status 1 --method pcsr --duration 20s "$ELF"
    expect_text err '--method halt --allow-halt'
    expect_status 2 --stacks --halt-budget 0.5 "$ELF"
    expect_text err 'from 0.001% to 50%'
    expect_target_left_alone

    tcl 'halt' >/dev/null
    expect_status 1 --method halt --allow-halt --halt-budget 50% --duration 1s "$ELF"
    expect_text err 'the core is halted'
    [[ $(tcl 'poll; [target current] curstate') == halted ]] || fail "the core was resumed"
}

test_lists_branches_by_kind() {
    start_usb_board cmsis-dap-hs samd21 --chip samd21
    board clock 500000
    start_probeprof record --branches --mtb-buffer mtb_buffer -o run.ppr "$ELF"
    wait_for "some records" truth_holds '.mtb.records > 1000'
    kill -INT "$PROBEPROF_PID"
    finish_probeprof 0
    expect_target_left_alone
    expect_status 0 report run.ppr --format json --branch-kind call,return
    expect_json out '.branch_records[0] | ([.branches[].kind] | unique) == ["call", "return"]
        and ([.branches[].count] | add) == .kinds.call + .kinds.return and .kinds.conditional > 0'
    expect_status 0 report run.ppr --branch-kind call
    expect_text out 'call +0x[0-9a-f]{8} parse \(calls.c:[0-9]+\) -> 0x[0-9a-f]{8} '
    expect_status 2 report run.ppr --branch-kind calls
}

run_test "$@"
