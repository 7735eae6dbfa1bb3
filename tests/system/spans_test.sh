#!/usr/bin/env bash
# Reports of gem5 logs and Chrome traces. Every figure is worked out by hand from the inputs here.
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

# record TICKS OBJECT UNIT NAME EVENT STATUS [ID]
record() {
    echo "  $1: system.$2: [STC Perf Tag] UnitName:$3,InstName:$4,Event:$5,Status:$6${7:+,InstId:$7}"
}

# From cycle 10 to 110. On cpu1's vme: vadd 10-30, vmul 20-60, vadd 30-40 (its ID used again), vadd 80-90.
write_log() {
    echo 'gem5 Simulator System.  https://www.gem5.org'
    record 10000 cpu1.ncp vme vadd Issue once a-1
    record 10500 cpu1.ncp vme vadd InstInNCP start a-1
    record 20000 cpu1.ncp vme vmul InstInNCP start b-2
    echo '  25000: system.cpu1: something else'
    echo '  30999: system.cpu1.ncp: [STC Perf Tag] Status:stop,InstId:a-1,Event:InstInNCP,InstName:vadd,UnitName:vme'
    record 30999 cpu1.ncp vme vadd InstInNCP start a-1
    record 35000 dma dma copy SysDMA start
    record 36000 dma dma copy SysDMA start
    record 40000 cpu1.ncp vme vadd InstInNCP stop a-1
    record 45000 dma dma copy SysDMA stop
    record 50000 cpu12.ncp fpu fadd InstInNCP start c
    record 55000 cpu12.ncp fpu fadd InstInNCP stop c
    record 60000 cpu1.ncp vme vmul InstInNCP stop b-2
    record 80000 cpu1.ncp vme vadd InstInNCP start d-1
    record 90000 cpu1.ncp vme vadd InstInNCP stop d-1
    record 110000 cpu.ncp mme mmul InstInNCP stop e-3
}

# One thread: main 0-100 us, holding work 10-30 and 40-70; late 90-120 overlaps its end.
write_events() {
    cat <<'END'
{"name":"work","ph":"X","ts":1700000000000040,"dur":30,"pid":1,"tid":2},
{"name":"main","ph":"B","ts":1700000000000000.000,"pid":1,"tid":2,"args":{"deep":[{"a":"}]"}]}},
{"name":"w\u006frk","ph":"X","ts":1700000000000010.001,"dur":19.999,"pid":1,"tid":2},
{"ph":"E","ts":1700000000000100,"pid":1,"tid":2},
{"name":"late","ph":"X","ts":1700000000000090,"dur":3e1,"pid":1,"tid":2},
{"name":"get","cat":"net","ph":"b","id":"0x1","ts":1700000000000000,"pid":1,"tid":2},
{"name":"get","cat":"net","ph":"b","id":"0x2","ts":1700000000000010,"pid":1,"tid":3},
{"name":"get","cat":"net","ph":"e","id":"0x2","ts":1700000000000020,"pid":1,"tid":3},
{"name":"get","cat":"net","ph":"e","id":"0x1","ts":1700000000000050,"pid":1,"tid":4},
{"name":"heap","ph":"C","ts":1700000000000200,"pid":1,"args":{"used":-1.5}},
{"name":"heap","ph":"C","ts":1700000000000005,"pid":1,"args":{"used":5000000001}},
{"name":"tick","ph":"i","s":"g","ts":1700000000000007,"pid":1,"tid":2},
{"name":"thread_name","ph":"M","pid":1,"tid":2,"args":{"name":"UI"}},
{"name":"process_name","ph":"M","pid":1,"args":{"name":"app"}}
END
}

report() {
    expect_status 0 report "$@" --format json
}

expect_refusal() {
    expect_status 1 report "$1"
    expect_text err "$2"
}

# expect_same_report FILE VARIANT...
expect_same_report() {
    local variant
    report "$1"
    jq 'del(.warnings[].message)' out >expected
    for variant in "${@:2}"; do
        report "$variant"
        jq 'del(.warnings[].message)' out | diff expected - || fail "$variant reads differently"
    done
}

# resave FILE: writes it again as other programs would.
resave() {
    sed 's/$/\r/' "$1" >crlf
    { printf '\357\273\277' && cat "$1"; } >bom
    iconv -f UTF-8 -t UTF-16 crlf >utf16
    { echo 'Trace of [run 7]' && sed G "$1"; } >titled
    head -c -1 "$1" >unended
    expect_status 0 report "$1" -o converted.ppr
}

UNIT='def unit(g; n): first(.units[] | select(.group == g and .name == n)) // error("no such unit");
      def span(u; n): first(.spans[] | select(.unit == u and .name == n)) // error("no such span");'

test_gem5_units_and_latencies() {
    write_log >log
    report log
    expect_json out "$UNIT"'.traced == {first_cycles: 10, length_cycles: 100} and (has("samples") | not)
        and (unit("cpu1"; "vme") | [.lanes, .spans, .busy_cycles, .busy_share] == [2, 4, 60, 0.6])
        and (span("vme"; "vadd") | [.count, .min_cycles, .max_cycles, .total_cycles] == [3, 10, 20, 40])
        and span("mcu"; "vadd").instants == 1 and unit("cpu12"; "fpu").busy_cycles == 5
        and (span("sysdma"; "copy") | [.group, .count, .unpaired, .max_cycles] == ["global", 1, 1, 10])
        and unit("global"; "sysdma").busy_cycles == 10 and unit("cpu0"; "mme").unpaired == 1
        and has_warning("unpaired") and has_warning("unknown_units") and (.warnings | length) == 2'
    expect_status 0 report log
    expect_text out '^ +60.00% +4 +2 +- +-  cpu1: vme'
    expect_text out '^ +3 +10 +13.3 +20 +40  vadd \(cpu1: vme\)'

    report log --clock 4G
    expect_json out "$UNIT"'span("vme"; "vadd") | [.min_cycles, .max_cycles] == [37, 81]'
    report log --from 0.025us --to 0.085us
    expect_json out "$UNIT"'.traced.length_cycles == 60 and unit("cpu1"; "vme").busy_cycles == 40
        and (span("vme"; "vadd") | [.count, .cut] == [1, 2])'
}

test_gem5_as_people_save_it() {
    write_log >log
    resave log
    tr ',' ';' <log >semicolons
    tr ',' '\t' <log >tabbed
    sed 's/UnitName:vme/UNITNAME: VME/; s/Status:start/status:Start/' log >cased
    expect_same_report log crlf bom utf16 titled unended semicolons tabbed cased converted.ppr
}

test_gem5_bad_input() {
    { write_log && echo 'x: y: [STC Perf Tag] UnitName:vme' && record 120000 cpu vme v InstInNCP sta | head -c -1; } >log
    report log
    expect_json out 'has_warning("truncated") and .traced.length_cycles == 100
        and any(.warnings[]; .message | test("^1 line could not be read.*line 18: .x: y"))'
    echo 'gem5 Simulator System.' >banner
    expect_refusal banner 'debug-flags=StcPerf'
    { write_log && head -c 1100000 /dev/zero | tr '\0' x; } >long
    expect_refusal long 'limit of 1 MiB'

    # A lost stop must not lengthen the next instruction that gets the same ID.
    { record 0 cpu vme v InstInNCP start a && record 50000 cpu vme v InstInNCP start a &&
        record 53000 cpu vme v InstInNCP stop a && record 18446744073709551615 cpu vme v Issue once; } >lost
    report lost
    expect_json out '.spans[0] | [.count, .unpaired, .max_cycles] == [1, 1, 3]'
}

test_chrome_events() {
    { echo '[' && write_events && echo ']'; } >array.json
    report array.json
    expect_json out "$UNIT"'.traced.length_ns == 200000 and .warnings == []
        and (unit("app"; "UI") | [.lanes, .spans, .busy_ns, .busy_share] == [2, 4, 120000, 0.6])
        and (span("UI"; "work") | [.count, .min_ns, .max_ns] == [2, 19999, 30000])
        and (span("UI"; "main") | [.total_ns, .own_ns] == [100000, 50001])
        and (unit("app"; "async net") | [.lanes, .busy_ns] == [2, 50000])
        and (span("async net"; "get") | [.min_ns, .max_ns] == [10000, 50000])
        and unit("global"; "instants").instants == 1
        and .series == [{group: "app", name: "heap used", count: 2, min: -1.5, max: 5000000001, last: -1.5}]'
    expect_status 0 report array.json
    expect_text out '^ +2 +20 us +25 us +30 us +50 us +50 us  work \(app: UI\)'

    { echo '{"otherData": {"traceEvents": ["]"]}, "n": 1, "traceEvents": [' && write_events && echo ',{}], "z": "\"}"}'; } >object.json
    sed 's/,"/,\n\t"/g; s/":/" : /g' array.json >pretty.json
    resave array.json
    expect_same_report array.json object.json pretty.json crlf bom utf16 titled unended converted.ppr
    "$PROBEPROF" report - --format json <object.json | jq 'del(.warnings[].message)' | diff expected -
}

test_chrome_bad_input() {
    { echo '[' && write_events; } | head -c -30 >cut.json
    report cut.json
    expect_json out '[.warnings[].code] == ["truncated"] and ([.spans[].count] | add) == 6'

    {
        echo '[{"name":"open,"ph":"X","ts":1,"dur":1},'
        echo '{"name":"no brace","ph":"X","ts":1,"dur":1,'
        echo '{"ph":"X","ts":"soon"}, 7, {"ph":"s","ts":1},'
        write_events && echo ']'
    } >broken.json
    report broken.json
    expect_json out 'has_warning("events_ignored") and ([.spans[].count] | add) == 6
        and any(.warnings[]; .message | test("^4 events could not be read; the first is on line 1"))'

    echo '{"traceEvents": []}' >empty.json
    expect_refusal empty.json 'has no duration'
    { printf '[{"ph":"X","args":' && head -c 300 /dev/zero | tr '\0' '['; } >deep.json
    expect_refusal deep.json 'limit of 256'
    { printf '[{"ph":"X","name":"' && head -c 17000000 /dev/zero | tr '\0' x; } >long.json
    expect_refusal long.json 'limit of 16 MiB'
    jq -nc '[range(5000) | {ph: "X", name: "a", ts: ., dur: 1e4}]' >wide.json
    expect_refusal wide.json 'limit of 4096 overlapping'
}

run_test "$@"
