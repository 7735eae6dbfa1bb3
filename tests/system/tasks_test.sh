#!/usr/bin/env bash
# Tasks and variables as a user meets them. Their accuracy is tested in tests/statistics/.
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

# Data trace slows the board down, so on the wall clock it runs firmware of 8 MHz.
test_a_recording_has_them_without_the_elf() {
    start_board names-zephyr
    start_openocd dap
    cp "$ELF" app.elf
    start_probeprof record --tasks --watch ticks --method swo --clock 8MHz app.elf
    wait_for "data trace" truth_holds '.packets.data > 3000'
    kill "$PROBEPROF_PID"
    finish_probeprof 0
    expect_target_left_alone
    rm app.elf

    expect_status 0 report run.ppr
    cat out
    expect_text out '^Tasks: Zephyr, [0-9,]+ switches'
    expect_text out ' rest \(idle\)$'
    expect_text out '^Variable ticks: [0-9]+, from [0-9]+ to [0-9]+'
    expect_text out ' SysTick_Handler \(kernel_names.c:[0-9]+\)'
    expect_status 0 report run.ppr --format json
    expect_json out '([.tasks[].share] | add) + .rtos[0].interrupts.share | . > 0.99 and . < 1.01'
    expect_json out '.variables[0] | .writes > 50 and .accesses[-1].value == .latest'
    expect_status 0 report run.ppr --format json --task Work
    expect_json out '.functions[0].name == "spin"'
    expect_status 0 report run.ppr --task wrok
    cat out err >both
    expect_text both "Did you mean 'work'"
}

test_what_cannot_be_found_is_said_and_the_rest_goes_on() {
    start_board demo
    start_openocd dap
    profile --duration 0.5s --method pcsr --tasks --watch motor.sped --watch motor --watch motor.target_speed
    expect_json out '.samples.total > 0 and .tasks == null and (.variables | length) == 1 and .variables[0].polls > 0'
    expect_text out 'the ELF has no FreeRTOS, RTX5, ThreadX or Zephyr'
    expect_text out "Did you mean 'speed'"
    expect_text out "'motor' is no single number"
    expect_target_left_alone
    expect_status 2 --watch '' "$ELF"
}

test_openocd_is_made_to_read_through_the_cache() {
    start_board nested-m7 --chip stm32h743
    write_adapter_config dap
    serve_openocd -f target/stm32h7x.cfg
    tcl 'stm32h7x.dap apcsw 0 0x08000000' >/dev/null
    local before
    before=$(tcl 'stm32h7x.dap apcsw')
    start_probeprof record --method pcsr --watch motor.steps "$ELF"
    wait_for "a cacheable port" port_is_cacheable
    wait_for "polling" truth_holds '.link.pcsr_reads > 2000'
    kill "$PROBEPROF_PID"
    finish_probeprof 0
    [[ $(tcl 'stm32h7x.dap apcsw') == "$before" ]] || fail "the port's settings were not put back"
    expect_status 0 report run.ppr --format json
    expect_json out '(.variables[0].polls > 0) and (has_warning("cache_bypassed") | not)'
}

port_is_cacheable() {
    [[ $(tcl 'expr {[lindex [stm32h7x.dap apcsw] end] >> 27 & 1}') == 1 ]]
}

# At offset 8192 a whole PC packet follows two bytes of a cut one. A decoder that joins them finds one PC fewer.
test_data_trace_from_a_real_chip() {
    local capture=$SOURCE_DIR/../shared/captures/swo/m7-datatrace
    [[ -f $capture.swo ]] || skip "the captures from real chips are absent"
    jq .must_hold "$capture.expected.json" >truth.json
    expect_status 0 report "$capture.swo" --format json
    expect_json out '.samples.total == $truth.pc_samples and (.variables | length) == 1'
    expect_json out '.variables[0] | .writes + .reads == $truth.data_value
        and [.accesses[].value] == [$truth.data_value_runs[] | range(.[0]; .[1] + 1)]
        and .sites[0].writes + .sites[0].reads == $truth.true_data_pc_packets + 1
        and [.sites[].pc // empty] == ['$(($(jq -r .data_pc truth.json)))']'
}

run_test "$@"
