#!/usr/bin/env bash
# The view of one function.
# shellcheck source=tests/tui/lib.sh
source "$(dirname "$0")/lib.sh"

ADDRESS='08000[0-9a-f]{3}'

open_function() {
    keep_filter "$1"
    press Enter
    see "^ $1 .* bytes at 0x"
}

# sum_samples PATTERN: adds up the rows of the last capture whose text starts so.
sum_samples() {
    sed -En "s/^.? *<?[0-9.]+%[* ] *[0-9.]+-[0-9.]+ [^0-9]*([0-9]+)  $1.*/\1/p" out |
        awk '{ sum += $1 } END { print sum + 0 }'
}

test_lines_and_instructions_add_up_to_the_function() {
    use_demo_recording
    expect_status 0 report --format json run.ppr
    local total
    total=$(jq '.functions[] | select(.name == "fir_filter").samples' out)
    open_view run.ppr --elf "$ELF"
    resize 120 100
    open_function fir_filter
    see "${FIGURES}[0-9]+ +sum \+= samples\[tap\]"
    see "$FIGURES  $ADDRESS  mla r"
    see '│ inlined clamp  demo\.h'
    see '│ [0-9]+ +return value < -limit'
    (($(sum_samples '[0-9]{1,3} ') == total)) || fail "the lines do not add up to $total"
    (($(sum_samples "(│ )*  $ADDRESS") == total)) || fail "the instructions do not add up to $total"

    press v
    see 'Samples  Source$'
    see '^ +[0-9]+ +#pragma GCC unroll'
    expect_no_text out " $ADDRESS "
    (($(sum_samples '[0-9]{1,3} ') == total)) || fail "the lines alone do not add up to $total"

    press v
    see 'Instructions by address'
    see "$ADDRESS  .* demo\.h:[0-9]+  clamp"
    grep -Eo " $ADDRESS  " out | sort -c || fail "the addresses are out of order"
    (($(sum_samples "$ADDRESS") == total)) || fail "the instructions alone do not add up to $total"
    press Escape
    see_selected 'fir_filter .*filter\.c'
    quit_view
}

selected_samples_are() {
    capture && grep -Eq "^▸.* $1    $ADDRESS" out
}

test_opens_at_the_hottest_place_and_goes_to_the_next() {
    use_demo_recording
    open_view run.ppr --elf "$ELF"
    resize 100 100
    open_function fir_filter
    see '│ inlined clamp'
    local ranked
    mapfile -t ranked < <(sed -En "s/.* ([0-9]+)    $ADDRESS.*/\1/p" out | sort -rn)
    wait_for "the hottest instruction" selected_samples_are "${ranked[0]}"
    resize 80 24
    press n n
    wait_for "the third hottest instruction" selected_samples_are "${ranked[2]}"

    press End
    see_selected '\.word'
    grep -A 1 'Source and instructions' out | grep -Eq '[0-9]  [0-9]{1,3} ' || fail "the top row is no source line"

    press BSpace g g
    keep_filter clamp
    press Enter
    see_selected '│ [0-9]+ +return value < -limit'
    quit_view
}

test_without_sources_or_elf_shows_lines_and_addresses() {
    use_demo_recording
    copy_elf_from_afar afar.elf
    open_view run.ppr --elf afar.elf
    resize 80 60
    open_function fir_filter
    see "${FIGURES}filter\.c:[0-9]+"
    see "$FIGURES  $ADDRESS  mla r"
    expect_no_text out 'add --elf'
    quit_view

    open_view run.ppr --source-map "$SOURCE_DIR/sim/far_away=$SOURCE_DIR/sim/firmware"
    open_function fir_filter
    press v
    see 'sum \+= samples'
    expect_no_text out 'source-map'
    quit_view

    open_view run.ppr
    resize 80 60
    open_function fir_filter
    see "${FIGURES}filter\.c:[0-9]+"
    see "$FIGURES  $ADDRESS  \+0x[0-9a-f]+"
    see 'inlined clamp'
    see 'add --elf FILE'
    see 'Use --source-map OLD=NEW to find .*filter\.c'
    quit_view
}

instructions_exceed() {
    capture && (($(sum_samples "  $ADDRESS") > $1))
}

test_follows_a_live_run() {
    open_live_view --method pcsr
    see "${FIGURES}fir_filter"
    open_function fir_filter
    press c p
    see 'since clear.*PAUSED'
    local before
    before=$(sum_samples "  $ADDRESS")
    press p
    wait_for "more samples in the function" instructions_exceed $((before + 100))
    quit_view
}

run_test "$@"
