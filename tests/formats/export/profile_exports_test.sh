#!/usr/bin/env bash
# The exports for profilers, each in its own consumer, and the linker fragment in the linker.
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

# perf_counts EVENT KEY [OPTION...]: what `perf report` lists for one event.
perf_counts() {
    HOME=$PWD perf report -i perf.data --stdio -g none --no-children -F "sample,$2" -t $'\t' "${@:3}" |
        awk -F '\t' -v event="'$1'" '/^# Samples:/ { wanted = index($0, event) } wanted && /^[ 0-9]/ {
            name = $2; sub(/^ *(\[\.\] )?/, "", name); sub(/ *$/, "", name)
            if (name ~ /^0+$|^0x0+$|^0x0*100000000$/) name = "[sleep]"; else if (name ~ /^0x/) name = "[unknown]"
            print name "\t" $1 + 0 }'
}

test_perf_has_functions_tasks_and_code() {
    needs_full_run perf
    build_firmware app.elf
    make_run
    export_as perf.data
    perf_counts samples sym | expect_counts functions "$SAMPLES"
    perf_counts samples comm | expect_counts tasks "$TASKS"
    HOME=$PWD perf script -i perf.data -F time,ip,sym --ns >out
    (($(wc -l <out) == $(jq .samples.total report.json))) || fail "perf script lists $(wc -l <out) samples"
    expect_text out '^ *0\.000014000: +8000[0-9a-f]+ mix$'
    HOME=$PWD perf annotate -i perf.data --stdio -n -s mix >out
    awk '$2 == ":" && $3 ~ /^8000.*:$/ { print $3 "\t" $1 }' out | while IFS=$':\t' read -r address count; do
        printf '%d\t%d\n' "0x$address" "$count"
    done | expect_counts instructions '(.functions[] | select(.name == "mix").address) as $first
        | ([.functions[].address | select(. > $first)] | min) as $next
        | .pcs[] | select(.address >= $first and .address < $next) | [.address, .samples]'
}

test_perf_has_stacks_and_branches() {
    needs_full_run perf
    build_firmware app.elf
    make_run stacks cores
    export_as perf.data
    perf_counts samples sym | expect_counts functions "$SAMPLES"
    perf_counts samples cpu | sed 's/^\[sleep\]/0/; s/^00//' | expect_counts cores '.cores[] | [.core, .samples.total]'
    HOME=$PWD perf script -i perf.data -F event,ip,sym --no-inline |
        awk '/^ *[a-z]+: */ { wanted = /stacks:/ } wanted && /^\t/ { print ($2 == "[unknown]" ? "[sleep]" : $2) "\t1" }' |
        expect_counts callers "$STACK_TOTALS"' | select(.[0] != "square")'
    perf_counts branches symbol_to -b | expect_counts "branch targets" '.branch_records[].branches[] | [.to.name, .count]'
}

gprof_counts() {
    "$1" -b -p app.elf gmon.out | awk '$1 ~ /^[0-9.]+$/ { print $NF "\t" $3 + 0 }'
}

test_big_endian_code_opens_in_perf_and_gprof() {
    needs_full_run "perf and binutils-multiarch"
    build_firmware app.elf ppc
    make_run polled
    export_as perf.data
    perf_counts samples sym | expect_counts functions "$SAMPLES"
    export_as gmon.out
    gprof_counts powerpc-linux-gnu-gprof | expect_counts functions "$FUNCTIONS"
}

test_gprof_counts_past_a_full_bin_and_on_two_cores() {
    build_firmware app.elf
    make_run heavy cores
    expect_json report.json 'any(.pcs[]; .samples > 65535)'
    export_as gmon.out
    gprof_counts arm-none-eabi-gprof | expect_counts functions "$FUNCTIONS"
}

# pprof_counts COLUMN OPTION...: 1 is a function's own count, and 4 that with its callees.
pprof_counts() {
    HOME=$PWD go tool pprof -top -nodefraction=0 "${@:2}" run.pprof |
        awk -v column="$1" '$2 ~ /%$/ { count = $column; sub(/^ *([^ ]+ +)([^ ]+ +)([^ ]+ +)([^ ]+ +)[^ ]+ +/, "")
            sub(/ \((partial-)?inline\)$/, ""); print $0 "\t" count }'
}

test_pprof_has_functions_tasks_and_stacks() {
    needs_full_run Go
    make_run stacks
    rm app.elf
    export_as run.pprof
    pprof_counts 1 -sample_index=samples -noinlines | expect_counts functions "$SAMPLES"
    pprof_counts 4 | expect_counts callers "$STACK_TOTALS"
    HOME=$PWD go tool pprof -tags -sample_index=samples run.pprof | sed -n 's/^ *\([0-9.]*\) *(.*%): \(.*\)/\2\t\1/p' |
        expect_counts tasks "$TASKS"
    HOME=$PWD go tool pprof -top -sample_index=cpu run.pprof >out
    expect_text out '100% of 20000us total'
}

flame_counts() {
    perl "$(dpkg -L libdevel-nytprof-perl | grep '/flamegraph.pl$')" --minwidth 0 run.folded >flame.svg
    xmllint --noout flame.svg
    perl -ne 'if (/<title>(.*) \(([0-9,]+) samples/) { ($name, $count) = ($1, $2); $count =~ s/,//g;
        $name =~ s/&lt;/</g; $name =~ s/&gt;/>/g; $name =~ s/&quot;/"/g; print "$name\t$count\n" if $name ne "all" }' flame.svg
}

test_a_flame_graph_has_tasks_functions_and_stacks() {
    needs_full_run flamegraph.pl
    make_run
    export_as run.folded
    flame_counts | grep -v '^square\|^awkward' |
        expect_counts frames "($SAMPLES, $TASKS)"' | .[0] |= (gsub(";"; ":") | sub(" 12$"; "_12") | sub("<(?<tag>.*)>"; "(\(.tag))"))'
    make_run stacks
    export_as run.folded
    flame_counts | expect_counts callers "$STACK_TOTALS"
}

# callgrind_counts EVENT [OPTION...]
callgrind_counts() {
    callgrind_annotate --threshold=100 --auto=no --show-percs=no --show="$1" --sort="$1" "${@:2}" callgrind.out |
        sed -n 's/ \[[^]]*app.elf\]$//; s/^ *\([0-9,]\+\)  [^:]*:\(.*\)/\2\t\1/p' | sed 's/\(\t[0-9]*\),/\1/'
}

test_callgrind_has_functions_and_stacks() {
    needs_full_run valgrind
    make_run
    export_as callgrind.out
    callgrind_counts Samples | expect_counts functions "$SAMPLES"
    make_run stacks
    export_as callgrind.out
    callgrind_counts Samples | expect_counts functions "$SAMPLES"
    callgrind_counts Stacks --inclusive=yes | expect_counts callers "$STACK_TOTALS"' | select(.[0] != "square")'
}

# functions_in ELF PATTERN: those whose address matches, in order.
functions_in() {
    arm-none-eabi-nm -n "$1" | awk -v pattern="$2" '$2 == "T" && $1 ~ pattern && $3 !~ /_end$/ { print $3 }' | xargs
}

test_ld_puts_the_hottest_first() {
    build_firmware app.elf
    make_run
    export_as order.ld
    build_firmware again.elf
    local expected
    expected=$(jq -r '[.functions[] | select(.name != "in_ram")] | sort_by(-.share, .name) | map(.name) | join(" ")' report.json)
    [[ $(functions_in again.elf ^08) == "$expected" ]] || fail "$(functions_in again.elf ^08), not $expected"
    [[ $(functions_in app.elf ^08) != "$expected" ]] || fail "they were in that order already"
    sed -n 's|^\*(.text.\([^ ]*\) .*, \([0-9]*\) samples.*|\1\t\2|p' order.ld | expect_counts functions "$FUNCTIONS"
}

test_ld_keeps_to_its_budget() {
    build_firmware app.elf
    make_run
    local budget size
    for budget in 16 48 64 100 1024; do
        export_as ram.ld --ram-budget "$budget"
        build_firmware again.elf
        size=$(arm-none-eabi-size -A again.elf | awk '$1 == ".hot" { print $2 }')
        echo "$budget bytes: $size used, by $(functions_in again.elf ^20)"
        ((size > 0 && size <= budget)) || fail "$size bytes in RAM"
        expect_no_text ram.ld in_ram
        ((budget != 16)) || [[ $(functions_in again.elf ^20) == 'tick in_ram' ]] || fail "tick gains most"
    done
    [[ -z $(functions_in again.elf ^08) ]] || fail "all would have fitted"
    cp ram.ld expected.ld
    for budget in 1k '1 KiB' 0x400 1.0KB; do
        export_as ram.ld --ram-budget "$budget"
        cmp ram.ld expected.ld
    done
    expect_status 2 report run.ppr --format ld --ram-budget 2
    expect_text err 'the smallest needs a --ram-budget of [0-9]+'
    for budget in 0 -4 many 5000M; do
        expect_status 2 report run.ppr --format ld --ram-budget "$budget"
        expect_text err 'takes a size'
    done
    expect_status 2 report run.ppr --ram-budget 4k
    expect_text err 'add --format ld'
}

test_ld_leaves_out_names_that_would_break_the_script() {
    make_run
    export_as order.ld
    expect_no_text order.ld 'script>|SUM|lines'
    build_firmware again.elf
}

run_test "$@"
