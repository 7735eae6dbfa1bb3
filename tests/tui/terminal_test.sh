#!/usr/bin/env bash
# However the view ends, the terminal is given back and the target is left as it was.
# shellcheck source=tests/tui/lib.sh
source "$(dirname "$0")/lib.sh"

expect_clean_end() {
    expect_exit 0
    expect_terminal_given_back
    expect_target_left_alone 0 0
}

open_sampling_view() {
    open_live_view "$@"
    see 'Method +SWO'
}

test_q_ctrl_c_and_sigterm_end_cleanly() {
    open_sampling_view
    press q
    expect_clean_end

    open_view "$ELF"
    see 'Method +SWO'
    press / C-c
    expect_clean_end

    open_view "$ELF"
    see 'Method +SWO'
    kill -TERM "$(<pid)"
    expect_clean_end
}

test_duration_ends_the_view() {
    start_board demo
    start_openocd dap
    open_terminal "$PROBEPROF" --duration 0.7s "$ELF"
    expect_clean_end
    expect_text out fir_filter
}

test_openocd_dying_gives_the_terminal_back() {
    open_sampling_view
    stop_process "$OPENOCD_PID"
    expect_exit 1
    expect_terminal_given_back
    expect_text out 'probeprof: .*OpenOCD'
}

test_crash_gives_the_terminal_back() {
    ulimit -c 0
    open_live_view
    kill -ABRT "$(<pid)"
    expect_exit $((128 + $(kill -l ABRT)))
    expect_terminal_given_back
}

# With SIGHUP ignored, only the terminal itself can tell the view that it is gone.
test_hang_up_ends_the_run() {
    start_board demo
    start_openocd dap
    open_terminal env --ignore-signal=HUP "$PROBEPROF" "$ELF"
    see 'Method +SWO'
    term kill-window -t "$WINDOW"
    expect_exit 0
    expect_target_left_alone 0 0
}

# expect_capture_to_go_on: the board sends two seconds of samples, and OpenOCD still answers.
expect_capture_to_go_on() {
    local due
    board truth
    due=$(jq .swo.samples_due truth.json)
    wait_for "more samples" truth_holds ".swo.samples_due > $due + 60000"
    [[ $(tcl 'expr {6 * 7}') == 42 ]] || fail "OpenOCD is stalled"
}

expect_recording_to_be_whole() {
    expect_status 0 report --format json run.ppr
    board truth
    # shellcheck disable=SC2016
    expect_json out '.samples.total > 0.7 * $truth.swo.samples_due and (has_warning("host_loss") | not)'
}

test_ctrl_s_stalls_nothing() {
    open_sampling_view -o run.ppr
    press C-s g
    expect_capture_to_go_on
    lacks Folder || fail "Ctrl-S did not stop the terminal"
    press C-q
    see Folder
    press C-s g
    kill -TERM "$(<pid)"
    expect_clean_end
    expect_recording_to_be_whole
}

test_terminal_that_stops_reading_stalls_nothing() {
    open_sampling_view -o run.ppr
    local server device
    server=$(pane pid)
    device=$(pane pane_tty)
    exit_commands=("kill -CONT $server" "${exit_commands[@]}")
    kill -STOP "$server"
    ! dd if=/dev/zero of="$device" bs=1 count=1M oflag=nonblock 2>/dev/null || fail "the terminal still reads"
    expect_capture_to_go_on
    kill -TERM "$(<pid)"
    expect_exit 0
    cmp modes-before modes-after || fail "the terminal's modes were left changed"
    expect_target_left_alone 0 0
    expect_recording_to_be_whole
}

test_ctrl_z_suspends_a_recording() {
    use_demo_recording
    open_view run.ppr
    press C-z
    see 'suspended'
    expect_terminal_given_back
    press Enter
    see_selected sleep
    press Down
    see_no '^▸.*sleep'
    quit_view
}

test_unusable_terminal_is_explained() {
    start_board demo
    start_openocd dap
    local type
    for type in dumb no-such-terminal ''; do
        open_terminal env TERM="$type" "$PROBEPROF" "$ELF"
        expect_exit 1
        see "${type:-TERM is not set}"
        see 'TERM=xterm'
        expect_terminal_given_back
    done
    # shellcheck disable=SC2016
    open_terminal bash -m -c '"$0" "$1" & wait $!' "$PROBEPROF" "$ELF"
    expect_exit 1
    see 'cannot run in the background'
    expect_target_left_alone 0 0
}

run_test "$@"
