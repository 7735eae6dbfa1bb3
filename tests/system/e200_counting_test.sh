#!/usr/bin/env bash
# stat on the virtual e200, beside the board's own counts.
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"
# shellcheck source=e200.sh
source "$(dirname "$0")/e200.sh"

expect_stops_reported() {
    expect_json out '.intrusion.halts == $truth.halts and .intrusion.halted_s >= $truth.halted_s'
}

test_counts_are_exact_in_two_stops() {
    start_e200 e200-steady
    on_e200 1 stat --duration 0.3s
    expect_text err 'add --allow-halt.*stays halted'
    count -e cycles,instructions:u,loads:k:unmarked,dcache_linefills:marked --duration 0.3s
    expect_text err 'will stop the core, for about .* stays halted'
    expect_exact_counts
    expect_json out '$truth.halts == 2'
    expect_stops_reported
    expect_given_back
}

test_counts_are_exact_through_openocd() {
    start_e200_for_openocd e200-demo
    count -e cycles,stores,long_dcache_misses:threshold=16 --duration 0.3s
    expect_exact_counts
    expect_given_back
}

test_counts_of_vle_firmware_are_exact() {
    only_in_full_run
    PROBE=cmsis-dap-fs start_e200 e200-vle
    count -e cycles,instructions,dcache_linefills --duration 0.6s --interval 0.1s
    expect_exact_counts
    expect_json out '$truth.self_checks.failed == 0 and $truth.self_checks.passed > 0'
    expect_given_back
}

# Three billion cycles that take no time. The board refuses them during a stop.
spin() {
    (board spin 3000000000) 2>/dev/null
}

start_counting() {
    start_probeprof stat --duration 2m --allow-halt --format json "$@" "${ON_E200[@]}"
    wait_for "counting" truth_holds '.counted.cycles > 0'
}

# wait_for_stops N: until so many more are over.
wait_for_stops() {
    board truth
    wait_for "stops" truth_holds ".halts >= $(jq .halts truth.json) + $1 and (.halted | not)"
}

end_counting() {
    kill -INT "$PROBEPROF_PID"
    finish_probeprof 0
    board truth
}

test_counts_are_exact_across_wraps() {
    start_e200 e200-steady
    start_counting -e cycles,int_instructions --interval 0.2s
    for _ in 1 2 3; do
        wait_for "the spin" spin
        wait_for_stops 1
    done
    end_counting
    expect_exact_counts
    expect_json out '.counters[0].count > 2 * 4294967296'
    expect_given_back
}

test_a_chain_needs_no_stop_between_wraps() {
    start_e200 e200-steady
    start_counting -e cycles:chain,instructions:chain
    for _ in 1 2 3 4 5; do wait_for "the spin" spin; done
    end_counting
    expect_exact_counts
    expect_json out '.counters[0].count > 3 * 4294967296 and $truth.halts == 2'
    expect_given_back
}

test_twelve_events_take_turns() {
    local events=cycles,instructions,branches,branch_misses,loads,stores,multiplies,divides,stall_issue,stall_load
    start_e200 e200-steady
    count -e "$events,dcache_linefills,icache_linefills" --duration 2s
    expect_exact_counts
    # The board's totals also cover the time before and after the run, so both sides are taken for a cycle.
    local errors='(.counters[] | select(.event == "cycles").count) as $cycles
        | [.counters[] | .count / $cycles / ($truth.events[.event] / $truth.events.cycles) - 1 | fabs]
          + [$cycles / .counter_units[0].counting_s / $truth.clock_hz - 1 | fabs]'
    jq -r --slurpfile truths truth.json "\$truths[0] as \$truth | $errors | \"largest error: \(max * 100)%\"" out
    expect_json out "(.counters | length) == 12 and all(.counters[]; .counted_fraction < 0.5) and ($errors | max < 0.05)"
    expect_stops_reported
    expect_given_back
}

test_between_gives_means_per_pass() {
    start_e200 e200-steady
    count -e instructions,loads --between injection_begin,injection_end --duration 0.5s
    expect_exact_counts :triggered
    expect_json out '$truth.passes.begun > 20
        and ((.counters[] | select(.event == "instructions").per_pass) - $truth.counted["instructions:triggered"] / $truth.passes.begun | fabs) < 0.001'
    expect_given_back
    local mean
    mean=$(jq '.counters[] | select(.event == "instructions").per_pass | floor' out)
    on_e200 3 stat --allow-halt --between injection_begin,injection_end --duration 0.6s --alarm "instructions>$((mean * 9 / 10))"
    on_e200 0 stat --allow-halt --between injection_begin,injection_end --duration 0.3s --alarm "instructions>$((mean * 11 / 10))" \
        -e instructions
    expect_given_back
}

test_two_cores_are_counted_by_interval() {
    CHIP=mpc5676r start_e200 e200-steady
    count -e cycles,dbus_cycles --duration 1.5s --interval 0.5s
    expect_exact_counts
    expect_json out '[.counters[].core] == [0, 0, 1, 1] and all(.intervals[]; [.counters[].core] == [0, 0, 1, 1])'
    expect_given_back
    board mark
    count -e cycles --core 1 --duration 1.1s
    expect_exact_counts
    expect_json out '[.counters[].core] == [1] and $truth.cores[0].halts == 0'
}

test_counters_that_the_firmware_takes_are_left_to_it() {
    start_e200 e200-steady
    start_counting -e stores,cycles --interval 0.1s
    wait_for_stops 1
    board fault firmware-pmu
    wait_for_stops 4
    end_counting
    expect_json out 'has_warning("counters_changed") and all(.counters[]; .count > 0 and .counted_fraction < 1)'
    expect_given_back
    count -e cycles,long_dcache_misses --duration 0.3s
    expect_json out '.counters[0].count > 0 and .counters[1].count == null and (.counters[1].note | test("firmware holds 2"))'
    expect_given_back
}

test_a_reset_is_noticed() {
    only_in_full_run
    start_e200 e200-steady
    start_counting -e cycles --interval 0.1s
    wait_for_stops 1
    board reset
    wait_for_stops 3
    end_counting
    # On a busy computer the reset can fall in a stop, whose remaining scans then meet a running core.
    expect_json out '(has_warning("target_reset") or has_warning("target_lost")) and .counters[0].counted_fraction < 1
        and ($truth | (.halted | not) and .left_changed == [] and all(.hazards[]; test("while the core ran")))'
}

test_the_firmwares_own_breakpoint_does_not_halt_it() {
    start_e200 e200-breakpoint
    count -e instructions --between injection_begin,injection_end --duration 0.2s
    # It also leaves IAC1 blind to user mode, where the region is.
    expect_json out '$truth.halts == 2 and $truth.passes.begun > 0'
    expect_exact_counts :triggered
    expect_given_back
}

test_slow_steps_and_a_cpuscr_that_needs_edm_are_borne() {
    start_e200 e200-steady --fault slow-step=16 --fault strict-edm
    count -e cycles --duration 0.2s
    expect_exact_counts
    expect_given_back
}

test_an_opcode_that_selects_nothing_is_not_taken_for_a_core() {
    start_e200 e200-steady
    ON_E200[1]=mpc5676r
    on_e200 1 stat --allow-halt --core 1 --duration 0.2s
    expect_text err 'core 1 does not answer'
    on_e200 0 top --core all --duration 0.2s --format json
    expect_json out 'has_warning("core_left_out") and has_warning("unknown_chip")
        and $truth.halts == 0 and $truth.resets == 0'
}

test_a_stop_without_a_pc_is_never_resumed() {
    only_in_full_run
    start_e200 e200-steady --fault pc-invalid=2
    on_e200 1 stat --allow-halt -e cycles --duration 0.5s --interval 0.1s
    expect_text err 'LEFT HALTED: it stopped with no valid PC'
    expect_json truth.json '.halted and .hazards == []'
    board clear pc-invalid
    board reset
    count -e cycles --duration 0.1s
    expect_json out 'has_warning("cleaned_up")'
    expect_given_back 1
}

test_bad_requests_are_refused_without_a_stop() {
    start_e200 e200-steady
    local request=(stat --allow-halt --duration 1s)
    on_e200 2 "${request[@]}" -e dcache_linefils
    expect_text err dcache_linefills
    on_e200 2 "${request[@]}" -e '{cycles,loads,stores,branches,divides}'
    expect_text err 'does not fit the 4 counters'
    on_e200 2 "${request[@]}" -e '{long_dcache_misses,long_icache_misses,late_ext_interrupts}'
    expect_text err 'does not fit'
    on_e200 2 "${request[@]}" -e interrupts:u
    on_e200 2 "${request[@]}" -e cycles:threshold=4
    on_e200 2 "${request[@]}" -e long_dcache_misses:threshold=101
    expect_text err 'the nearest are 100 and 102'
    on_e200 1 "${request[@]}" --max-halt 100us
    expect_text err 'max-halt allows'
    expect_json truth.json '.halts == 0'
    expect_given_back
}

test_another_core_gets_no_instruction_that_it_may_lack() {
    CHIP=mpc5676r start_e200 e200-steady
    ON_E200[1]=mpc5674f
    on_e200 1 stat --allow-halt --duration 0.2s
    expect_text err 'core 0 is no e200z760n3: its PVR is 0x81690000'
    expect_json truth.json '.halts == 1'
    expect_given_back
}

run_test "$@"
