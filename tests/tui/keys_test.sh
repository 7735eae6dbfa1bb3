#!/usr/bin/env bash
# The table's keys.
# shellcheck source=tests/tui/lib.sh
source "$(dirname "$0")/lib.sh"

test_demo_shows_the_run_and_its_hotspots() {
    open_view demo
    see 'demo.elf .* LIVE'
    see 'Chip +stm32f103, Cortex-M3'
    see 'Probe +ST-Link.*OpenOCD'
    see 'Method +SWO, .*baud, every [0-9]+ cycles'
    see 'Clock +7[12][.0-9]* MHz'
    see 'Rate +[0-9.]+ k/s'
    see 'Halts +0'
    see 'CPU +[0-9.]+% \([0-9.]+-[0-9.]+\) +(▁|▂|▃|▄|▅|▆|▇|█)'
    see "${FIGURES}fir_filter +filter\.c"
    see "$FIGURES\[sleep\]"
    quit_view
}

names_are_sorted() {
    capture && names | grep -v '^\[' | LC_ALL=C sort -c -s -f "$@" 2>/dev/null
}

test_sorting_keeps_the_selection_on_its_row() {
    use_demo_recording
    open_view run.ppr
    local second
    second=$(names | sed -n 2p)
    press Down
    see_selected "${second/[/\\[}"
    press s
    see 'Function▴'
    wait_for "names in order" names_are_sorted
    see_selected "${second/[/\\[}"
    press i
    see 'Function▾'
    wait_for "names in reverse order" names_are_sorted -r
    see_selected "${second/[/\\[}"
    press s
    see 'File▴'
    grep -Eo '[a-z]+\.c$' out | sort -c || fail "the files are out of order"
    press s
    see 'Share▾'
    [[ $(names | sed -n 2p) == "$second" ]] || fail "the first order did not come back"
    quit_view
}

test_moving_scrolls_through_every_row() {
    use_demo_recording
    open_view run.ppr
    local all
    mapfile -t all < <(names | sed 's/\[/\\[/')
    resize 80 8
    see_no "${all[-1]}"
    press End
    see_selected "${all[-1]}"
    press k Up
    see_selected "${all[-3]}"
    press Home j
    see_selected "${all[1]}"
    press NPage
    see_no "${all[1]}"
    press PPage
    see_selected "${all[1]}"
    # Shift-F2 sends a sequence that ends in Q.
    type_text $'\e[1;9Q'
    press Down
    see_selected "${all[2]}"
    quit_view
}

test_filter_narrows_the_table() {
    use_demo_recording
    open_view run.ppr
    press / F I R x
    see 'No row matches'
    press BSpace Enter
    see '% in 1 row with "FIR"'
    [[ $(names) == fir_filter ]] || fail "other rows are shown"
    keep_filter telemetry.c
    see crc32
    see_no fir_filter
    press Escape
    see fir_filter
    press / q
    see 'Filter: q'
    press Escape
    see_no 'with "q"'
    quit_view
}

test_grouping_by_file_and_line() {
    use_demo_recording
    open_view run.ppr
    press g
    see "${FIGURES}filter\.c +.*demo/"
    keep_filter telemetry
    press Enter
    see "rows of telemetry\.c"
    see "${FIGURES}crc32 +telemetry\.c:[0-9]+"
    expect_no_text out 'filter\.c'
    press Escape
    see_selected 'telemetry\.c +.*demo/'
    press g
    see "${FIGURES}fir_filter +filter\.c:[0-9]+"
    keep_filter clamp
    see "${FIGURES}clamp in [a-z_]+.* demo\.h:[0-9]+"
    press Escape
    see_no 'with "clamp"'
    press g
    see "${FIGURES}fir_filter +filter\.c$"
    quit_view
}

test_awake_leaves_sleep_out() {
    use_demo_recording
    open_view run.ppr
    keep_filter sleep
    press Enter
    see 'runs no code while it sleeps'
    keep_filter .
    expect_no_text out '100\.0% in'
    press a
    see 'time awake'
    see '100\.0% in [0-9]+ rows'
    press Escape
    see_no 'rows with'
    expect_no_text out '\[sleep\]'
    press a
    see '\[sleep\]'
    quit_view
}

test_pause_clear_and_time_range() {
    open_live_view
    wait_for_swo
    see 'Method +SWO'
    press p
    see PAUSED
    press g
    see Folder
    local held due
    held=$(samples_shown)
    board truth
    due=$(jq .swo.samples_due truth.json)
    wait_for "the board to go on" truth_holds ".swo.samples_due > $due + 30000"
    press g g g C-l C-z
    see 'Ctrl-Z is ignored'
    samples_are -eq "$held" || fail "the figures moved during the pause"
    press p
    see LIVE
    wait_for "the samples taken during the pause" samples_are -gt $((held + 25000))

    press t
    see 'last [0-9] s'
    press t
    see 'whole run'
    held=$(samples_shown)
    press c p
    see 'since clear.*PAUSED'
    samples_are -lt "$held" || fail "the samples were not cleared"
    press p
    see "${FIGURES}filter\.c"
    quit_view
    expect_target_left_alone 0 0
}

test_saving_asks_before_overwriting_and_reopens() {
    echo precious >demo.ppr
    open_live_view
    press r
    see 'Save as: demo-2\.ppr'
    press Escape
    see 'Nothing was saved'
    press r C-u
    type_text missing/run.ppr
    press Enter
    see 'Error: .*missing/run\.ppr'
    press C-u
    type_text demo.ppr
    press Enter
    see 'Overwrite\? \(y/N\) demo\.ppr'
    press Enter
    see 'Save as: demo\.ppr'
    [[ $(<demo.ppr) == precious ]] || fail "the file was overwritten without a yes"
    see "${FIGURES}fir_filter"
    press Enter y
    see 'Saved .* demo\.ppr'
    press r Enter
    see 'Saved .* demo-2\.ppr'
    quit_view

    expect_status 0 report --format json demo-2.ppr
    expect_json out 'any(.functions[]; .name == "fir_filter") and (has_warning("truncated") | not)'
    open_view demo.ppr
    see "${FIGURES}fir_filter +filter\.c"
    quit_view
}

test_help_offers_only_the_keys_that_apply() {
    open_live_view -o run.ppr
    press '?'
    see ' p +Hold the figures'
    press End
    see 'Halts +How often'
    press '?'
    see 'Share▾'
    quit_view

    open_view run.ppr
    expect_no_text out 'LIVE|Pause|Save|Clear|Time'
    press p c t r h
    see ' g +Group by'
    expect_no_text out 'PAUSED|since clear|last [0-9] s|Save as|^ [pctr]  '
    press Escape
    see "${FIGURES}fir_filter"
    quit_view
}

test_wrong_elf_is_announced_on_top() {
    start_board demo
    start_openocd dap
    open_view "$FIRMWARE/steady-72.elf"
    see '^ ! elf_mismatch: '
    [[ $(grep -m 1 '^ !' out) == *elf_mismatch* ]] || fail "another warning comes first"
    press w
    see '^ Warnings'
    see '^ elf_mismatch$'
    press w
    see 'Share▾'
    quit_view
}

test_silence_is_explained() {
    start_board demo
    start_openocd dap
    tcl halt >/dev/null
    open_terminal "$PROBEPROF" "$ELF"
    see 'halted the core\. Waiting'
    tcl resume >/dev/null
    see "${FIGURES}fir_filter"
    see_no Waiting
    board fault no-target
    see 'target does not answer\. Waiting'
    board clear no-target
    see_no Waiting
    quit_view
}

run_test "$@"
