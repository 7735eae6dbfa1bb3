#!/usr/bin/env bash
# CSV, Markdown and event lines; what every export does with a part of a run; and what they refuse.
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

ROWS='((.functions[], .unknown[] | [.name, .samples]), ["[sleep]", .samples.sleep])'

# event_counts KIND: of run.events, by name.
event_counts() {
    awk -F '\t' -v kind="$1" '$3 == kind { print $4 "\t" ($5 ~ /^count=/ ? substr($5, 7) : 1) }' run.events
}

test_event_lines_are_in_order_and_complete() {
    make_run stacks cores
    export_as run.events
    sort -c -s -n -k 1,1 run.events
    event_counts sample | expect_counts functions "$SAMPLES"
    event_counts enter | expect_counts handlers "$HANDLERS"
    event_counts write | expect_counts writes '.variables[] | [.name, .writes]'
    event_counts text | expect_counts lines '.text[].text | split("\n")[] | select(. != "") | [., 1]'
    event_counts branch | expect_counts branches '.branch_records[].branches[] | [.from.name, .count]'
    expect_text run.events $'^0.000052000\t0\twrite\tmotor.level\tvalue=-50$'
    expect_text run.events $'^0.010100000\t0\tgap\treset$'
}

test_polled_samples_are_spread_over_their_rounded_times() {
    make_run polled
    export_as run.events
    event_counts sample | expect_counts functions "$SAMPLES"
    (($(grep sample run.events | cut -f 1 | uniq | wc -l) > 950)) || fail "samples share their times"
}

test_a_part_of_the_run_is_the_same_part_in_an_export() {
    make_run cores
    local part
    for part in '--from 3.05ms --to 17ms' '--from 12ms' '--core 1' '--in tick' '--in thread --to 9ms' '--task control'; do
        read -r -a part <<<"$part"
        export_as report.json "${part[@]}"
        export_as run.events "${part[@]}"
        event_counts sample | expect_counts "functions with ${part[*]}" "$SAMPLES"
        [[ ${part[0]} == --core ]] || event_counts enter | expect_counts handlers "$HANDLERS"
    done
    export_as run.events --from 12ms
    expect_text run.events $'^0.012000000\t0\tgap\treset$'
}

test_a_pipe_gives_the_same_export_as_a_file() {
    make_run
    local format
    for format in chrome perf; do
        expect_status 0 report run.ppr --format "$format"
        "$PROBEPROF" report - --elf app.elf --format "$format" < <(cat run.ppr) 2>err | cmp - out
    done
    [[ -z $(ls tmp) ]] || fail "a scratch file was left"
}

test_a_live_run_is_exported_without_a_recording() {
    start_board steady-8
    start_openocd dap
    expect_status 0 --duration 0.3s --method pcsr --format folded "$ELF"
    expect_text out '^[a-z_]+(;[a-z_0-9]+)* [1-9][0-9]*$'
    expect_target_left_alone
}

# sheet_counts NAME COUNT [OPTION...]: two columns of the CSV, as a spreadsheet shows them.
sheet_counts() {
    export_as run.csv "${@:3}"
    HOME=$PWD ssconvert --recalc -T Gnumeric_stf:stf_assistant -O $'separator="\t" quoting-mode=never eol=unix' run.csv sheet.txt 2>/dev/null
    awk -F '\t' -v name="$1" -v count="$2" 'NR == 1 { for (i = 1; i <= NF; i++) column[$i] = i; next }
        { print $column[name] "\t" $column[count] }' sheet.txt
}

test_a_spreadsheet_shows_names_as_text() {
    needs_full_run Gnumeric
    make_run stacks
    sheet_counts name samples | expect_counts functions "$ROWS"
    expect_text shown '^=SUM\(1,2\)'
    sheet_counts name count --table interrupts | expect_counts handlers "$HANDLERS"
    sheet_counts name samples --table tasks | expect_counts tasks "$TASKS"
    sheet_counts name total_samples --table stacks | expect_counts callers "$STACK_TOTALS"
}

test_csv_guards_its_cells() {
    make_run
    export_as run.csv
    expect_text run.csv '^name,share,share_low,share_high,samples,file,line,address,core$'
    expect_text run.csv "^\"'=SUM\\(1,2\\)\","
    expect_text run.csv '^"</script>""a\|b"";`c` \\ 12",'
    expect_text run.csv '^\(1\) two lines,'
}

# table_counts TITLE COLUMN: the first cell and another of each row, as GitHub's own renderer makes them.
table_counts() {
    local rows="//h3[. = '$1']/following-sibling::table[1]/tbody/tr" row
    for ((row = 1; row <= $(xmllint --xpath "count($rows)" page.xml); row++)); do
        xmllint --xpath "concat(${rows}[$row]/td[1], '"$'\t'"', translate(${rows}[$row]/td[$2], ',', ''))" page.xml
    done
}

test_markdown_renders_as_tables_of_text() {
    make_run
    export_as run.md
    { echo '<page>' && cmark-gfm --unsafe -e table -e autolink -e strikethrough run.md && echo '</page>'; } >page.xml
    table_counts Hotspots 5 | expect_counts functions "$ROWS"
    table_counts Interrupts 3 | expect_counts handlers "$HANDLERS"
    table_counts Tasks 5 | expect_counts tasks "$TASKS"
    expect_text page.xml '<strong>Warning</strong> <code>overflow</code>'
}

# expect_refusal FORMAT PATTERN [OPTION...]: and the file that was there stays.
expect_refusal() {
    echo before >kept
    expect_status 1 report run.ppr --format "$1" -o kept "${@:3}"
    expect_text err "$2"
    [[ $(cat kept*) == before ]] || fail "a refused $1 export changed the file, or left a part"
}

test_a_format_says_what_it_lacks() {
    local format
    make_run polled
    expect_refusal vcd 'record with --exceptions'
    expect_refusal csv 'record with --exceptions' --table interrupts
    expect_refusal markdown 'record an RTOS with --tasks' --table tasks
    expect_refusal folded 'none was taken in thread mode' --in thread
    expect_status 2 report run.ppr --format csv --table irqs
    expect_text err 'there are: hotspots, interrupts'
    make_run untimed
    rm app.elf
    for format in chrome vcd; do expect_refusal "$format" 'needs times'; done
    for format in perf gmon; do expect_refusal "$format" 'give it with --elf'; done
    expect_refusal ld 'give it with --elf' --ram-budget 1k
    export_as run.events
    expect_text run.events $'^-\t0\tsample\tmix\t'
    echo '[{"name":"a","ph":"X","ts":0,"dur":9,"pid":1,"tid":2}]' >run.ppr
    for format in perf pprof folded callgrind gmon ld; do expect_refusal "$format" 'needs PC samples'; done
}

test_a_full_disk_leaves_the_old_file() {
    make_run
    local format
    for format in chrome perf events vcd; do
        (ulimit -f 4 && expect_refusal "$format" 'free some space')
    done
    (ulimit -f 4 && expect_status 1 report run.ppr --format chrome)
    expect_text err 'cannot write the output'
    "$PROBEPROF" report run.ppr --format events 2>err | head -n 1 >out
}

test_a_binary_format_refuses_a_terminal() {
    make_run
    local format
    for format in perf pprof gmon; do
        ! script -qec "'$PROBEPROF' report run.ppr --format $format" /dev/null >out </dev/null || fail "$format was written"
        expect_text out 'is binary'
    done
}

run_test "$@"
