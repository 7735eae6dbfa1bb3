#!/bin/bash
# Counting on the virtual AM275x, compared with its truth.
# shellcheck source=tests/system/native.sh
source "$(dirname "$0")/native.sh"
# shellcheck source=tests/system/am275x.sh
source "$(dirname "$0")/am275x.sh"

# counted(EVENT; BLOCK) is what probeprof says; ran(BLOCK; CONDITION) adds up what the board says.
COUNTS='def block(name): ["dsp0", "dsp1", "system"] | index(name);
    def counter(event; name): first(.counters[] | select(.event == event and .core == block(name))) // error("absent");
    def counted(event; name): counter(event; name) | .raw_count // .count;
    def ran(name; condition): [$truth.ctset[name].counts[] | select(condition) | .count] | add;
    def warned(code; pattern): any(.warnings[]?; .code == code and (.message | test(pattern)));'

count() {
    expect_status 0 stat --target am275x --format json "$@"
    board truth
}

expect_counts() {
    expect_json out "$COUNTS $1"
}

expect_exact_counts() {
    expect_counts '. as $report | all("dsp0", "dsp1", "system"; . as $name
        | ([$report.counters[] | select(.core == block($name)) | .raw_count // .count] | sort)
          == ([$truth.ctset[$name].counts | group_by([.input, .duration, .chained, .states])[] | map(.count) | add] | sort))
        and all(.counters[]; .count > 0)'
    expect_target_left_alone
}

start_counting() {
    start_probeprof stat --target am275x --format json "$@"
    wait_for "counting" truth_holds 'any(.ctset.dsp0.counts[]; .clocks > 300000000)'
}

stop_counting() {
    kill -INT "$PROBEPROF_PID"
    finish_probeprof 0
    board truth
}

test_counts_are_exact_across_wraps() {
    attach_am275x
    board clock 2000000000
    count -e 'cycles,cycles:chain,4:duration' -e '{2,8:u}@dsp0' -e '{2:chain,7:duration,1:k}@dsp1' --duration 2.5s
    expect_exact_counts
    expect_counts 'counted("cycles"; "dsp0") > 4294967296 and counted("cycles:chain"; "dsp0") == counted("cycles"; "dsp0")
        and all(.counters[]; .counted_fraction == 1) and $truth.route_b_accesses == 0'
    jq -c '[.counters[] | select(.core == 0) | {event, count}]' out
}

test_every_state_and_both_modes() {
    local bit=128 state
    attach_am275x
    count -e '{cycles,0:secsuper,0:secuser,0:rsuper,0:ruser,0:nrsuper,0:nruser,0:idle,0:free,0:u,0:k,1:edge,1:duration}@dsp1' \
        --duration 0.6s
    for state in secsuper secuser rsuper ruser nrsuper nruser idle free; do
        expect_counts "counted(\"cycles:$state\"; \"dsp1\") == ran(\"dsp1\"; .states == $bit)"
        bit=$((bit / 2))
    done
    expect_counts 'counted("cycles"; "dsp1") == ([("u", "k", "idle") as $in | counted("cycles:" + $in; "dsp1")] | add)
        and counted("1:edge"; "dsp1") == ran("dsp1"; .input == 1 and (.duration | not))
        and (counted("1:duration"; "dsp1") - 10 * counted("1:edge"; "dsp1") | fabs) <= 10'
    expect_target_left_alone
}

test_the_axi_port_is_the_second_route() {
    attach_am275x --fault no-route-a --fault route-b-as-application
    count -e cycles,2:chain,1:k --duration 0.4s
    expect_exact_counts
    expect_counts '$truth.route_b_accesses > 0'
}

test_waits_on_jtag_lose_no_write() {
    attach_am275x --fault swd-wait=7
    count -e cycles,2:chain,1:k --duration 0.4s
    expect_exact_counts
    expect_counts '$truth.jtag_waits > 100'
}

counts_through_usb() {
    start_usb_board "$1" am275x --chip am275x "${@:2}"
    count -e cycles,2:chain,1:k --duration 0.4s
    expect_exact_counts
}

test_a_jlink_directly() {
    counts_through_usb jlink-hs
}

test_silence_on_swd_points_to_jtag() {
    start_usb_board jlink-hs am275x --chip am275x --fault no-target
    expect_status 1 stat --target am275x --duration 0.2s
    expect_text err 'hint: .*only JTAG'
}

test_a_cmsis_dap_directly_on_the_axi_port() {
    only_in_full_runs
    counts_through_usb cmsis-dap-hs --fault no-route-a
}

test_an_stlink_directly() {
    only_in_full_runs
    counts_through_usb stlink-v3
}

test_events_take_turns() {
    attach_am275x
    board phase 1
    count -e '{cycles,1}@system,{2,3}@system,{4,8}@system,{1:duration,3:duration}@system' --duration 1s
    expect_exact_counts
    expect_counts '(counter("2"; "system") | .counted_fraction < 0.6)
        and (counter("2"; "system").count / (.counter_units[0].counting_s * 125e6) - 1 | fabs) < 0.1'
}

test_a_users_file_names_inputs() {
    attach_am275x
    printf '\xef\xbb\xbf[Events]\r\n\r\nMy-Stalls = 4 From the manual\r\n[event misses]\r\nnumber = 0x2\r\nunits = dsp1\r\n' >names.ini
    count --event-file names.ini -e my_stalls:duration@dsp0,misses --duration 0.3s
    expect_counts 'counted("my_stalls:duration"; "dsp0") == ran("dsp0"; .input == 4)
        and counted("misses"; "dsp1") == ran("dsp1"; .input == 2) and (.counters | length) == 2'
}

test_counting_while_a_variable_has_a_value() {
    attach_am275x
    count "$ELF" -e '{cycles,3}@dsp0' --while workload_stage=STAGE_FILTER --duration 1.2s
    expect_counts 'counted("cycles"; "dsp0") == ran("dsp0"; .input == 0 and .spans > 1) and warned("rough_gate"; "ms late")'
    expect_json truth.json '.ctset.dsp0.counts[] | select(.input == 0 and .spans > 1) | .by_phase[1] > 0.6 * .count'
    jq -r '.warnings[].message' out
    expect_target_left_alone
}

test_a_condition_that_never_holds_is_named() {
    attach_am275x
    board phase 2
    count "$ELF" -e cycles@dsp0 --while workload_phase=1 --duration 0.3s
    expect_counts 'warned("count_zero"; "never had that value; it was last 2")'
    expect_status 1 stat --target am275x --while 0x50000000=1
    expect_text err 'cannot read its variable at 0x50000000'
}

test_zeros_are_explained() {
    attach_am275x --fault dsp1-off
    board phase 1
    count -e '{40,7,7:duration,1,1:idle}@dsp0,cycles@dsp1,40@system' --duration 0.4s
    expect_counts '(counter("40"; "dsp0").note | test("^input: .*never rises"))
        and (counter("7"; "dsp0").note | test("^input: .*stays high"))
        and (counter("1:idle"; "dsp0").note | test("^filter: "))
        and (counter("cycles"; "dsp1") | .count == null and (.note | test("^power: ")))
        and (counter("40"; "system") | .count == null and (.note | test("only 32 inputs")))'
}

test_held_counters_are_never_taken() {
    attach_am275x --fault counters-held
    expect_status 1 stat --target am275x --duration 0.2s
    expect_text err 'ownership: the firmware holds counters 0-7'
    expect_target_left_alone
    expect_json truth.json '.writes == 0'
}

survives() {
    local fault=$1 cause=$2
    shift 2
    attach_am275x "$@"
    start_counting -e cycles@dsp0,2@dsp0 --duration 60s
    board fault "$fault"
    wait_for "another counter" truth_holds '[.ctset.dsp0.counts[] | select(.clocks > 200000000)] | length > 2'
    stop_counting
    expect_counts "warned(\"counters_changed\"; \"$cause\")"' and (counter("cycles"; "dsp0")
        | .counted_fraction < 1 and .raw_count <= ran("dsp0"; .input == 0))
        and (.counter_units[0].clock | .least_hz > 0.9e9 and .greatest_hz < 1.1e9)'
    expect_target_left_alone
}

test_the_firmware_takes_a_counter() {
    survives counter-taken "took counter 1"
}

test_the_firmware_takes_a_counter_where_we_pass_for_it() {
    only_in_full_runs
    survives counter-taken "reprogrammed counter 1" --fault no-route-a --fault route-b-as-application
}

test_the_firmware_reprograms_a_counter() {
    only_in_full_runs
    survives counter-reprogrammed "reprogrammed counter 1"
}

test_a_dsp_loses_its_power_and_returns() {
    attach_am275x --fault off-reads-zero
    start_counting -e cycles --duration 60s
    board fault dsp0-off
    sleep 0.5
    board clear dsp0-off
    wait_for "counting again" truth_holds '[.ctset.dsp0.counts[].spans] | add > 1'
    board fault dsp1-off
    sleep 0.3
    stop_counting
    expect_counts 'warned("target_lost"; "power is probably off") and counter("cycles"; "dsp0").counted_fraction < 0.9
        and counted("cycles"; "dsp0") <= ran("dsp0"; true) and counted("cycles"; "system") == ran("system"; true)'
    expect_target_left_alone
}

test_the_next_run_cleans_up_after_a_kill() {
    attach_am275x
    start_counting -e cycles:k,2:chain --duration 60s
    expect_status 1 stat --target am275x
    expect_text err 'another probeprof'
    stop_process "$PROBEPROF_PID"
    truth_holds '.left_changed != []' || fail "the kill left nothing"
    mv state/probeprof/*-k3.counters state/probeprof/another-probe-k3.counters
    count -e cycles --duration 0.2s
    expect_counts 'has_warning("cleaned_up")'
    expect_target_left_alone
}

# refused STATUS PATTERN ARGUMENT...
refused() {
    expect_status "$1" stat --target am275x --duration 0.2s "${@:3}"
    expect_text err "$2"
}

test_what_the_chip_refuses() {
    attach_am275x --fault no-large-address
    refused 2 'does not fit the 4 counters of system' -e '{1,2,3,4,5}@system'
    refused 2 'it has: dsp0 dsp1 system' -e cycles@dsp2
    board fault ctcr-stuck
    refused 1 'cannot enable counter 1 of dsp0: CTCR1 reads'
    board clear ctcr-stuck
    board fault no-route-a
    refused 1 'none of its counter blocks does.*only 32-bit addresses'
    board fault locked
    refused 1 'debugging is probably locked'
    expect_target_left_alone
    board fault no-target
    refused 1 'the debug port does not answer'
}

test_another_chip_is_refused() {
    start_board demo
    start_openocd
    refused 1 'no target on access port 1'
    expect_text err configs/openocd
    expect_target_left_alone
}

test_bad_requests_need_no_probe() {
    local elf=$FIRMWARE/am275x.elf
    refused 2 'did you mean cycles' -e cyles
    refused 2 'numbers are 0 to 255' -e 256
    refused 2 'no filter :threshold' -e 1:threshold=2
    refused 2 'cannot have both' -e 1:edge:duration
    refused 1 'cannot do --between' --between 0x100,0x200
    refused 2 'workload_phase' "$elf" --while workload_fase=1
    refused 2 'STAGE_WAIT' "$elf" --while workload_stage=STAGE_FILTRE
    refused 2 'cannot hold' "$elf" --while workload_stage=256
    refused 2 'ELF' --while workload_phase=1
}

test_bad_chip_files_are_refused() {
    local edit reason
    while IFS='|' read -r edit reason; do
        sed "$edit" "$SOURCE_DIR/configs/targets/am275x.ini" >mine.ini
        expect_status 1 stat --target ./mine.ini
        expect_text err "$reason"
    done <<'END'
s/axi_port = 2/axi_port = 3/|not the power port
s/0x94008000/0x94008004/|a multiple of 0x2000
s/0x94008000/0x794008000/|up to 32 bits
s/^apb_address/apb_adress/|the keys are address and apb_address
/^fastest_clock/d|needs apb_port, axi_port and fastest_clock
/^\[k3 dsp0/,$d|no counter block
END
}

test_doctor_describes_each_block() {
    attach_am275x --fault dsp1-off
    expect_status 0 doctor --target am275x
    expect_text out 'JTAG ID +0x0bbfe02f'
    expect_text out 'ok +dsp0 +6 of 8 counters free, 96 inputs; APB-AP 0x94008000.*the firmware holds counters 0, 3'
    expect_text out 'warn +dsp1 .*power'
}

test_a_recording_holds_the_counts() {
    attach_am275x
    expect_status 0 record --target am275x -e cycles,2:chain,1:k --duration 0.4s -o run.ppr
    expect_status 0 report run.ppr --format json
    board truth
    expect_exact_counts
    expect_counts 'warned("counters_only"; "no PC samples")'
}

# Without init, OpenOCD looks for no probe.
test_the_target_file_selects_jtag_unless_told_otherwise() {
    local rest=(-f "$SOURCE_DIR/configs/openocd/am275x.cfg" -c 'echo "uses [transport select]"; shutdown')
    openocd -f interface/xds110.cfg "${rest[@]}" >out 2>&1
    expect_text out '^uses jtag'
    openocd -f interface/xds110.cfg -c 'transport select swd' "${rest[@]}" >out 2>&1
    expect_text out '^uses swd'
}

test_the_demo_without_a_terminal() {
    expect_status 0 demo --target am275x --duration 0.7s
    expect_text out '[1-9][0-9,]+ +sim_ticks|sim_ticks +[1-9]'
    cat out err >both
    expect_text both 'no PC samples'
    [[ -z $(ls tmp) ]] || fail "the demo left files behind"
}

run_test "$@"
