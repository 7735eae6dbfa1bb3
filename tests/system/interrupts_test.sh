#!/usr/bin/env bash
# Interrupts, ITM text and time ranges, against the board's truth and on captures from real chips.
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

only_in_full_run() {
    [[ ${PP_FULL_TESTS:-} ]] || skip "runs with PP_FULL_TESTS=1"
}

# record_exceptions FIRMWARE [OPTION...]: leaves the report of run.ppr in the file out.
record_exceptions() {
    start_board "$1"
    start_openocd dap
    for fault in ${FAULTS:-}; do board fault "$fault"; done
    start_probeprof record --exceptions --clock 72MHz "${@:2}" "$ELF"
    wait_for "exception trace" truth_holds '.seconds > 2 and (.packets.exception - .packets.exception_lost) > 4000'
    ${THEN_WAIT:-true}
    kill "$PROBEPROF_PID"
    finish_probeprof 0
    expect_target_left_alone
    expect_status 0 report run.ppr --format json
}

# Each of our rows, with the board's as $true. A busy host can make the probe lose packets.
expect_of_each_handler() {
    expect_json out "(.exceptions | length) == (\$truth.traced_handlers | length) and (.exceptions | length) >= 5
        and ((has_warning(\"exceptions_lost\") and .overflows == 0) as \$probe_lost | all(.exceptions[]; .number as \$number
        | (\$truth.traced_handlers[] | select(.exception == \$number)) as \$true | $1))"
}

TRUE_COUNT='(.count == $true.count or $probe_lost and .count < $true.count)'
TRUE_EXTREMES='.min_cycles >= $true.total.least and .max_cycles <= $true.total.most
    and .own.min_cycles >= $true.own.least and .own.max_cycles <= $true.own.most'

test_handlers_three_deep_are_counted_and_timed() {
    record_exceptions nested --method pcsr --itm-port 5
    jq -c '[.overflows, .warnings[].code]' out
    jq -c '.exceptions[] | [.name, .count, .inexact, .min_cycles, .mean_cycles, .max_cycles]' out
    jq -c '.traced_handlers[] | [.name, .count, .total.least, .total.mean, .total.most]' truth.json
    expect_of_each_handler "$TRUE_COUNT and $TRUE_EXTREMES"' and .name == $true.name and .max_depth == $true.deepest
        and ((.mean_cycles - $true.total.mean | fabs) < 0.01 or $probe_lost) and (.period.mean_cycles - 360000 | fabs) < 100'
    expect_json out '[.exceptions[].max_depth] | max == 3'
    expect_json out '.text[0].text | test("^(.*\n)?(line [0-9]{6}\n){3}")'

    local end_ms
    end_ms=$(jq '.duration_s * 1000 | floor' out)
    expect_status 0 report run.ppr --from $((end_ms - 1100))ms --to $((end_ms - 100))ms --format json
    expect_json out '.start_s > 0 and .duration_s == 1 and all(.exceptions[]; .count > 20 and .count < 280)'
    expect_status 2 report run.ppr --from 1min
    expect_text err 'ends at [0-9.]+ s, before the range begins'
}

test_lost_exits_and_late_timestamps_spoil_no_extreme() {
    FAULTS='lost-exits=7 late-stamps=11' record_exceptions nested --method pcsr
    expect_of_each_handler "$TRUE_COUNT"' and .inexact > 0 and .exact > 0
        and .min_cycles >= $true.total.least and .max_cycles <= $true.total.most'
}

# Each stall fills the probe's buffer, and cuts the trace at a random place.
stall_openocd() {
    for _ in 1 2 3 4 5 6; do
        kill -STOP "$OPENOCD_PID"
        board truth
        wait_for "a full buffer" truth_holds ".swo.bytes_dropped_in_probe > $(jq .swo.bytes_dropped_in_probe truth.json)"
        kill -CONT "$OPENOCD_PID"
        sleep 0.2
    done
}

test_cuts_in_the_probe_spoil_no_extreme() {
    only_in_full_run
    THEN_WAIT=stall_openocd record_exceptions nested --method pcsr
    expect_of_each_handler "\$probe_lost and .exact > 0 and $TRUE_EXTREMES"
}

samples_have_stopped() {
    local due packets
    board truth
    due=$(jq .swo.samples_due truth.json) packets=$(jq .packets.exception truth.json)
    wait_for "more exceptions" truth_holds ".packets.exception > $packets + 20000"
    truth_holds ".swo.samples_due == $due"
}

test_samples_give_way_and_then_a_full_link_is_reported() {
    THEN_WAIT='wait_for silence samples_have_stopped' record_exceptions steady-72
    expect_json out 'has_warning("samples_gave_way") and has_warning("link_full") and has_warning("exceptions_lost")'
    expect_json out '.samples.total > 500 and all(.exceptions[]; .number as $number
        | ($truth.traced_handlers[] | select(.exception == $number)) as $true
        | .count <= $true.count and (.max_cycles // 0) <= $true.total.most)'
}

test_hotspots_of_one_handler() {
    only_in_full_run
    record_exceptions steady-72 --method swo
    expect_status 0 report run.ppr --in handlers --format json
    expect_json out '.context.name == "handler mode" and .samples.sleep == 0 and .samples.total > 0
        and .samples.total < .context.placed_samples / 2'
}

test_the_trace_is_armed_again_after_a_reset() {
    only_in_full_run
    start_board nested
    start_openocd dap
    start_probeprof record --exceptions "$ELF"
    wait_for "exception trace" truth_holds '.packets.exception > 1000'
    board reset
    board truth
    wait_for "more of it" truth_holds ".packets.exception > $(jq .packets.exception truth.json) + 4000"
    kill "$PROBEPROF_PID"
    finish_probeprof 0
    expect_status 0 report run.ppr --format json
    expect_json out 'has_warning("target_reset") and all(.exceptions[]; .count > 200 and .period.max_cycles < 400000)'
}

test_without_swo_the_rest_goes_on() {
    start_board steady-72 --fault no-swo-probe
    start_openocd dap
    profile --exceptions --clock 72MHz --duration 1s
    expect_json out 'has_warning("no_exceptions") and .samples.total > 0 and (has("exceptions") | not)'
}

report_capture() {
    local file=$SOURCE_DIR/../shared/captures/swo/$1.swo
    [[ -f $file ]] || skip "$file is absent"
    expect_status 0 report "$file" --format json
}

test_captures_from_real_chips() {
    report_capture exceptions
    expect_json out '[.exceptions[] | [.number, .count, .max_depth, .inexact, .max_cycles]] | sort
        == [[22, 1, 1, 1, null], [23, 1, 2, 0, 565], [24, 1, 2, 0, 1078]]'
    report_capture f105-tpiu
    expect_json out '[.exceptions[] | [.number, .count, .inexact]] == [[44, 8, 8]]
        and .text[0].text == "OnOff" * 5 and .text[1].binary'
    report_capture l476-overflow
    expect_json out '[.exceptions[] | [.name, .count, .exact]] == [["SysTick", 656, 0]] and (has("text") | not)'
    report_capture printf-only
    expect_json out '[.text[] | [.port, .bytes, (.text | length)]] == [[0, 425, 425]]'
}

test_bad_ranges_and_ports() {
    for _ in {1..40}; do printf '\x0e\x0f\x10\x0e\x0f\x20\x0e\x00\x30'; done >untimed.swo
    expect_status 2 report untimed.swo --from 1s
    expect_text err 'has no times'
    expect_status 2 report untimed.swo --from 2s --to 1s
    expect_text err 'must be later than --from'
    expect_status 2 report untimed.swo --from soon
    expect_status 2 --to 1s "$FIRMWARE/demo.elf"
    expect_text err 'not of a live run'
    expect_status 2 record --itm-port 32 "$FIRMWARE/demo.elf"
    expect_status 0 report untimed.swo --elf "$FIRMWARE/demo.elf"
    expect_text out ' 40 .*\(SysTick\)'
}

run_test "$@"
