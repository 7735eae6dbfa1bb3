#!/usr/bin/env bash
# Counting on a Cortex-M, beside the board's own counts.
# shellcheck source=tests/system/lib.sh
source "$(dirname "$0")/lib.sh"

COUNT='def counter(name): .counters[] | select(.event == name); def count(name): counter(name).count;'

stat_json() {
    expect_status 0 stat --format json "$@"
    board truth
}

start_m55() {
    start_board cortex-m55 --chip cortex-m55
    write_adapter_config dap
    serve_openocd -c 'transport select dapdirect_swd; swd newdap m55 cpu -expected-id 0x2ba01477; dap create m55.dap -chain-position m55.cpu
        adapter speed 4000; target create m55.core cortex_m -dap m55.dap; tpiu create m55.tpiu -dap m55.dap -ap-num 0'
}

test_dwt_counts_are_within_a_packet() {
    start_board steady-8
    start_openocd
    stat_json --duration 1.5s --interval 500ms -o run.ppr
    jq -c '[.counters[] | {(.event): .count}] | add' out
    jq -c .dwt_events truth.json
    expect_json out "$COUNT"'. as $run | all({multi_cycle_stalls: "cpi", exception_cycles: "exc", sleep_cycles: "sleep",
        load_store_stalls: "lsu", folded: "fold"} | to_entries[]; . as $pair | $run
        | ($truth.dwt_events[$pair.value] - count($pair.key)) as $short | $short >= 0 and $short < 256)'
    expect_json out "$COUNT"'(count("instructions") / $truth.dwt_events.instructions - 1 | fabs) < 0.05
        and all(.counters[]; .bound == null and .counted_fraction == 1) and (has("samples") | not)
        and ([.intervals[] | count("folded")] | add) == count("folded")'
    expect_target_left_alone 0 0
    mv out live.json
    expect_status 0 report run.ppr --format json
    cmp live.json out || fail "the recording gives other counts than the run did"
    expect_status 3 report run.ppr --alarm 'instructions>1000'
    expect_text out 'ALARM instructions>1000'
    expect_status 0 report run.ppr --alarm 'ipc>2' --format csv
    expect_text out '^total,.*,core0,event,folded,[0-9]+,'
}

test_an_overflow_makes_bounds() {
    start_board sleepy
    start_openocd
    stat_json --duration 500ms
    expect_json out "$COUNT"'has_warning("count_bounds") and counter("sleep_cycles").bound == "at_least"
        and counter("instructions").bound != null and counter("cycles").bound == null
        and count("sleep_cycles") < $truth.dwt_events.sleep'
}

test_without_swo_nothing_reads_as_zero() {
    start_board steady-8 --fault swo-open
    start_openocd
    stat_json --duration 300ms
    expect_json out "$COUNT"'has_warning("not_counted") and count("cycles") > 0 and count("instructions") == null
        and (counter("folded") | .count == null and (.note | test("SWO pin")))'
    expect_target_left_alone 0 0
}

test_cycles_are_counted_beside_samples() {
    start_board steady-8
    start_openocd
    profile --duration 1s -e cycles,folded
    expect_json out "$COUNT"'.samples.total > 0 and count("cycles") > 0 and (counter("folded").note | test("pcsr"))'
    expect_target_left_alone 0 0
}

test_pmu_counts_take_turns() {
    start_m55
    # On a busy computer the set-up alone can take seconds, so the board's progress ends the run. Turns are scaled
    # by this computer's time, so the board gets a clock that it can keep up. Slow changes make long turns, up to half an interval.
    board clock 8000000
    start_probeprof stat --duration 2m --interval 16s --format json -e 'cycles,{instructions,loads},stores,branches,exceptions,stalls'
    wait_for "counting" truth_holds '.pmu_counters[6] > 0'
    for _ in 1 2 3; do
        wait_for "a change of turn" truth_holds ".writes > $(jq .writes truth.json) + 1"
    done
    wait_for "three seconds more" truth_holds ".pmu_events.cycles > $(jq .pmu_events.cycles truth.json) + 24000000"
    kill -INT "$PROBEPROF_PID"
    finish_probeprof 0
    board truth
    jq -c '[.counters[] | {(.event): .count}] | add' out
    jq -c .pmu_events truth.json
    expect_json out "$COUNT"'. as $run | counter("branches").counted_fraction < 1
        and all("instructions", "loads", "stores", "branches"; . as $name | $run
            | (count($name) / count("cycles")) / ($truth.pmu_events | .[$name] / .cycles) - 1 | fabs < 0.1)'
    expect_target_left_alone 0 0
    [[ $(tcl 'read_memory 0xE0003CC0 32 1') == 0x0 ]] || fail "overflow flags were left set"
}

test_the_pmu_is_left_alone_while_the_dwts_counters_run() {
    start_m55
    tcl 'mww 0xE000EDFC 0x01000000; mww 0xE0001000 0x00020001' >/dev/null
    stat_json --duration 300ms -e cycles,loads
    expect_json out "$COUNT"'(counter("loads") | .count == null and (.note | test("DWT"))) and $truth.pmu_events.cycles == 0'
}

test_a_pmu_that_the_firmware_lets_freeze_is_given_up() {
    start_m55
    start_probeprof stat --duration 2m --format json -e instructions
    wait_for "counting" truth_holds '.pmu_counters[0] > 100000'
    sleep 0.5 # For a few readings: a run with none has counted nothing, and fails.
    tcl 'mww 0xE0003E04 0x201' >/dev/null
    kill -INT "$PROBEPROF_PID"
    finish_probeprof 0
    expect_json out 'has_warning("counters_changed")'
}

test_a_pmu_counter_that_the_firmware_takes_is_left_to_it() {
    start_m55
    start_probeprof stat --format json -e loads
    wait_for "counting" truth_holds '.pmu_counters[0] > 100000'
    tcl 'mww 0xE0003400 0x07' >/dev/null
    finish_probeprof 0
    expect_json out "$COUNT"'has_warning("counters_changed") and (counter("loads") | .count > 0 and .counted_fraction < 1)'
    [[ $(tcl 'read_memory 0xE0003400 32 1') == 0x7 ]] || fail "the firmware's counter was changed"
}

test_mistakes_are_refused_before_any_probe() {
    expect_status 2 stat -e cylces
    expect_text err 'did you mean cycles'
    expect_status 2 stat -e cycles:u
    expect_text err 'no filter :u'
    expect_status 2 stat --alarm 'cylces>5'
    expect_status 2 stat --interval 1us
    expect_status 1 stat --between a,b
    expect_text err 'cannot do --between'
    expect_status 0 list events
    expect_text out 'load_store_stalls +3 +Extra cycles'
}

run_test "$@"
