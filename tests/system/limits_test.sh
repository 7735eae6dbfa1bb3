#!/usr/bin/env bash
# An input past a stated limit is refused, and the limit is named, in 256 MB of memory.
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

OVERSIZED=$BUILD_DIR/tests/system/oversized
SAMPLE=$SOURCE_DIR/tests/formats/samples/version-1.ppr

# capped ARGUMENT...: ASan reserves terabytes of addresses, so there it is the resident memory that is limited.
# The limit of CPU time ends a run that would read an endless input for ever.
capped() (
    ulimit -t 30
    grep -q __asan_init "$PROBEPROF" || ulimit -v $((256 * 1024))
    ASAN_OPTIONS=hard_rss_limit_mb=256:max_allocation_size_mb=256:quarantine_size_mb=4:malloc_context_size=0 \
        "$PROBEPROF" "$@" >out 2>err
)

# expect_refusal PATTERN ARGUMENT...
expect_refusal() {
    local pattern=$1
    shift
    ! capped "$@" || fail "probeprof $* succeeded"
    expect_text err "^probeprof: .*$pattern"
}

# endless START PIECE: PIECE again and again, with no line ending.
endless() {
    printf '%s' "$1"
    yes "$2" | tr -d '\n'
}

# numbered START FORMAT [COUNT]: so many lines, or endless ones, each with its number in the place of one or two %d.
numbered() {
    echo "$1"
    awk -v format="$2\n" -v count="${3:-1e18}" 'BEGIN { for (i = 1; i <= count; i++) printf format, i, i }'
}

test_an_endless_line() {
    local format
    for format in vcd level-csv uart-csv dsview-text sigrok-text pcs gem5; do
        expect_refusal 'longer than the limit of 1 MiB' report - --input-format $format --sample-rate 1M \
            < <(endless $'Time [s],Value\n0.1,1\n0.2,0\n' 1)
    done
    expect_refusal 'longer than the limit of 16 MiB' report - < <(endless '[{"ph":"X","name":"' a)
}

test_endless_bytes_that_are_no_trace() {
    expect_refusal 'all zeros' report /dev/zero
    expect_refusal 'all zeros' report /dev/zero --input-format swo
}

test_endless_nesting() {
    expect_refusal 'deeper than the limit of 256' report - < <(endless '[{"ph":"X","args":' '[')
    expect_refusal 'deeper than the limit of 256' report - < <(endless '{"displayTimeUnit":"ns","more":' '{"a":')
    numbered '[' '{"ph":"X","name":"a","ts":%d,"dur":1e9},' 5000 >overlapping.json
    expect_refusal 'limit of 4096' report overlapping.json
}

test_too_many_channels_units_and_starts() {
    expect_refusal 'more than 256 channels' report - < <(
        numbered "\$timescale 1 ns \$end" "\$var wire 1 w%d c%d \$end" 100000
        echo "\$enddefinitions \$end"
    )
    expect_refusal 'limit of 65535' report - < <(numbered '[' '{"ph":"i","name":"a","ts":1,"pid":%d},')
    expect_refusal 'limit of 65535' report - < <(
        numbered '' '1: cpu%d: [STC Perf Tag] UnitName:vme,InstName:a,Event:Issue,Status:once'
    )
    expect_refusal 'limit of 100000' report - < <(
        numbered '' '%d: cpu: [STC Perf Tag] UnitName:vme,InstName:a,Event:Issue,Status:start,InstId:%d' 110000
    )
}

test_zip_bombs() {
    local tool
    for tool in sigrok dsview; do
        expect_refusal 'limit of 256 GiB' report - < <("$OVERSIZED" $tool-unpacked)
        expect_refusal 'longer than it says' report - < <("$OVERSIZED" $tool-member)
        expect_refusal 'limit of 1 MiB' report - < <("$OVERSIZED" $tool-description)
    done
}

test_zstd_bombs_and_huge_counts_in_a_recording() {
    local kind
    expect_refusal 'more than 250000 functions' report - < <("$OVERSIZED" ppr-functions)
    for kind in lines texts; do
        expect_refusal 'more than 100 MB' report - < <("$OVERSIZED" ppr-$kind)
    done
    for kind in chunk events; do
        capped report - < <("$OVERSIZED" ppr-$kind)
        expect_text err 'recording_damaged'
    done
}

test_huge_elf_files_and_sections() {
    local inputs=$FIRMWARE/symbols name
    cp "$inputs/dwarf5.elf" large.elf
    truncate -s 513M large.elf
    expect_refusal 'larger than 512 MB' report "$SAMPLE" --elf large.elf
    "$OVERSIZED" elf-section "$inputs/dwarf5.elf" >large.elf
    expect_refusal 'headers describe more than' report "$SAMPLE" --elf large.elf
    "$OVERSIZED" elf-overlaps "$inputs/dwarf5.elf" >large.elf
    expect_refusal 'same bytes' report "$SAMPLE" --elf large.elf
    for name in compressed gnu_compressed; do
        "$OVERSIZED" elf-compressed "$inputs/$name.elf" >large.elf
        expect_refusal 'unpack to more than 1024 MB' report "$SAMPLE" --elf large.elf
    done
}

test_huge_settings_files() {
    truncate -s 8G huge.ini
    expect_refusal 'larger than the limit' check "$SAMPLE" --budget huge.ini
    expect_refusal 'larger than the limit' check "$SAMPLE" --budget /dev/zero
    expect_refusal 'larger than the limit' stat --target ./huge.ini
    expect_refusal 'larger than the limit' list events --target mpc5674f --event-file huge.ini
    numbered '' '[function f%d]\nmax_share = 1%%' 2001 >budget.ini
    expect_refusal '2000' check "$SAMPLE" --budget budget.ini
    printf '[function %0200d]\n' 0 >budget.ini
    expect_refusal 'longer than 190' check "$SAMPLE" --budget budget.ini
    mv huge.ini probeprof.ini
    expect_refusal 'larger than the limit' report "$SAMPLE"
}

run_test "$@"
