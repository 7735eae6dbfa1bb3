#!/usr/bin/env bash
# The exports with a time axis, in Perfetto, GTKWave and sigrok.
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

LANES='from slice s join thread_track k on s.track_id = k.id join thread t using (utid) join process p using (upid)'
SERIES='from counter c join counter_track k on c.track_id = k.id'

# perfetto [FILE SQL]...: queries run.trace.json, which must load with no error and nest properly.
perfetto() {
    local engine
    engine=$(find "${PP_PERFETTO:-$SOURCE_DIR/build/perfetto}" -name trace_processor.wasm -printf %h -quit 2>/dev/null) || true
    [[ $engine ]] || skip "needs Perfetto's trace processor, which scripts/test --full installs if micromamba is there"
    node "$HERE/perfetto_query.js" "$engine" run.trace.json "$@" \
        faults "select name from stats where value > 0 and severity != 'info'
            union all select s.name from slice s left join slice o on s.parent_id = o.id
            where s.dur < 0 or s.ts + s.dur > o.ts + o.dur"
    [[ ! -s faults ]] || fail "Perfetto found: $(sort -u faults | head)"
}

# expect_lines FILE LINE...: it has just these, with blanks for tabs.
expect_lines() {
    diff <(printf '%s\n' "${@:2}") <(tr '\t' ' ' <"$1") || fail "$1 is not as expected"
}

test_perfetto_has_every_lane() {
    needs_full_run Perfetto
    make_run stacks cores
    export_as run.trace.json
    perfetto functions "select s.name, extract_arg(s.arg_set_id, 'args.samples') $LANES where t.name = 'Sampled functions'" \
        handlers "select s.name, 1 $LANES where t.name = 'Interrupts'" \
        nesting "select s.name, depth, dur, count(*) $LANES where t.name = 'Interrupts' and dur group by 1, 2, 3" \
        tasks "select s.name, count(*), max(dur) $LANES where t.name = 'Tasks' group by 1" \
        marks "select t.name, s.name, count(*) $LANES where category in ('text', 'loss', 'branch') group by 1, 2" \
        stacks "select 'all', count(*) from slice where category = 'stack'" \
        gaps "select name, dur, extract_arg(arg_set_id, 'args.reason') from slice where category = 'gap'" \
        values "select k.name, count(*), min(value), max(value) $SERIES group by 1"
    expect_counts samples "$SAMPLES" <functions
    expect_counts runs "$HANDLERS" <handlers
    expect_counts marks '["all", .call_stacks[].samples]' <stacks
    expect_lines nesting '$end "irq" 1 3000 50' 'tick 0 10000 200'
    expect_lines tasks '@log;ger \ 200 44000' 'control 200 56000'
    expect_lines marks 'Branches call 500' 'ITM text </script> "hi" \ 4' 'Losses and halts overflow 1'
    expect_lines gaps 'Gap 5000000 reset'
    expect_lines values 'gain value 200 -2.5 1.5' 'motor.level value 200 -50 149'
    expect_json report.json '[.variables[] | .writes, .min, .max] == [200, -50, 149, 200, -2.5, 1.5]'
}

# instruction CYCLE NAME STATUS ID
instruction() {
    echo "${1}000: system.cpu1.ncp: [STC Perf Tag] UnitName:vme,InstName:$2,Event:InstInNCP,Status:$3,InstId:$4"
}

test_overlapping_gem5_instructions_get_a_lane_each() {
    needs_full_run Perfetto
    {
        instruction 10 vadd start a-1
        instruction 20 vmul start b-2
        instruction 25 vsub start c-3
        instruction 30 vadd stop a-1
        instruction 30 vadd start a-1
        instruction 40 vadd stop a-1
        instruction 60 vmul stop b-2
        instruction 70 vsub stop c-3
    } >gem5.log
    expect_status 0 report gem5.log -o report.json
    expect_status 0 report gem5.log -o run.trace.json
    perfetto slices "select p.name, t.name, s.name, ts, dur, depth $LANES order by ts" lengths 'select name, dur from slice'
    expect_lines slices 'cpu1 vme vadd 10 20 0' 'cpu1 vme #2 vmul 20 40 0' 'cpu1 vme #3 vsub 25 45 0' 'cpu1 vme vadd 30 10 0'
    expect_counts cycles '.spans[] | [.name, .total_cycles]' <lengths
}

test_spans_that_begin_together_keep_their_nesting() {
    needs_full_run Perfetto
    echo '[{"name":"outer","ph":"X","ts":0,"dur":9,"pid":1,"tid":2}, {"name":"inner","ph":"X","ts":0,"dur":4,"pid":1,"tid":2},
        {"name":"core","ph":"X","ts":0,"dur":1,"pid":1,"tid":2}, {"name":"deep","ph":"X","ts":4,"dur":2,"pid":1,"tid":2},
        {"name":"last","ph":"X","ts":4,"dur":5,"pid":1,"tid":2}, {"name":"heap","ph":"C","ts":5,"pid":1,"args":{"used":7}}]' >in.json
    expect_status 0 report in.json -o run.trace.json
    perfetto slices 'select name, ts, dur, depth from slice order by ts, depth' values "select ts, value $SERIES"
    expect_lines slices 'outer 0 9000 0' 'inner 0 4000 1' 'core 0 1000 2' 'last 4000 5000 1' 'deep 4000 2000 2'
    expect_lines values '5000 7'
}

has_recorded_handlers() {
    "$PROBEPROF" report run.ppr --format json 2>/dev/null | jq -e '[.exceptions[]?.count] | add > 100' | grep -q true
}

test_a_live_run_reaches_perfetto() {
    needs_full_run Perfetto
    start_board nested
    start_openocd dap
    start_probeprof --exceptions --clock 72MHz --duration 2min --format chrome -o run.ppr "$ELF"
    wait_for "exception trace" has_recorded_handlers
    kill "$PROBEPROF_PID"
    finish_probeprof 0
    mv out run.trace.json
    export_as report.json
    perfetto handlers "select s.name, 1 $LANES where t.name = 'Interrupts'" \
        functions "select s.name, extract_arg(s.arg_set_id, 'args.samples') $LANES where t.name = 'Sampled functions'"
    expect_counts runs "$HANDLERS" <handlers
    expect_counts samples "$SAMPLES" <functions
}

test_counts_of_intervals_are_counters() {
    needs_full_run Perfetto
    start_board steady-8
    start_openocd dap
    expect_status 0 stat -e cycles,folded --interval 200ms --duration 1.5s -o run.ppr "$ELF"
    export_as report.json
    export_as run.trace.json
    perfetto totals "select replace(k.name, ' value', ''), value $SERIES"
    expect_counts counts '.intervals[].counters[] | [.event, .count // 0]' <totals
}

# changes: each value change in the input, as its time, the signal's name and the value.
changes() {
    awk '$1 == "$var" { names[$4] = $5 } /^#/ { time = substr($0, 2) }
        /^[01x]/ { print time, names[substr($0, 2)], substr($0, 1, 1) } /^[br]/ { print time, names[$2], $1 }'
}

test_gtkwave_reads_back_every_change() {
    needs_full_run GTKWave
    make_run
    export_as run.vcd
    vcd2fst run.vcd run.fst >/dev/null
    fst2vcd run.fst | changes >back
    awk '$3 == "1" && $2 ~ /tick|irq/ { print $2 "\t1" }' back |
        expect_counts handlers "$HANDLERS"' | .[0] |= gsub("[^a-z]"; "_")'
    awk '$3 ~ /^(b[01]|r[-0-9])/ { print $2 "\t1" }' back | expect_counts writes '.variables[] | [(.name | sub("\\."; "_")), .writes]'
    awk '$3 == "1" && $2 ~ /control|log/ { print $2 "\t1" }' back | add_up >tasks
    expect_lines tasks '_log_ger__ 200' 'control 200'
    expect_text back '^39000 tick 1$'
    expect_text back '^49000 tick 0$'
    expect_text back '^52000 motor_level b1111111111001110$'
    expect_text back '^54000 gain r-2.5$'
    expect_text back '^10100000 tick x$'
}

test_sigrok_measures_a_handler() {
    needs_full_run sigrok
    make_run
    export_as run.vcd
    grep -v '^[br]' run.vcd >wires.vcd
    sigrok-cli -I vcd:downsample=100 -i wires.vcd -P timing:data=tick -A timing=time >out
    grep -c ' 10.000 μs' out | sed 's/^/tick\t/' | expect_counts runs "$HANDLERS"' | select(.[0] == "tick")'
}

run_test "$@"
