# shellcheck shell=bash
# Drives the live view in a tmux server of the test's own. Patterns are extended regular expressions.
# shellcheck source=tests/system/lib.sh
source "$(dirname "${BASH_SOURCE[0]}")/../system/lib.sh"

export LC_ALL=C.UTF-8
unset NO_COLOR TMUX

DEMO_RECORDING=$BUILD_DIR/tests/tui/demo.ppr

# The start of a row: share, interval, bar if there is one, and samples.
FIGURES='[0-9.]+%[* ] *[0-9.]+-[0-9.]+ .*[0-9]+  '

term() {
    tmux -u -f /dev/null -S "$WORK_DIR/tmux" "$@"
}

# open_terminal COMMAND...: runs it in a new 80x24 terminal.
open_terminal() {
    rm -f pid status modes-before modes-after
    if [[ ! -v WINDOW ]]; then
        on_exit close_terminals
        term new-session -d -x 80 -y 24 cat
    fi
    WINDOW=$(term new-window -P -F '#{window_id}' -c "$WORK_DIR" bash "$SOURCE_DIR/tests/tui/shell.sh" "$WORK_DIR" "$@")
    wait_for "the program to start" test -s pid
}

close_terminals() {
    [[ -e status ]] || kill -KILL "$(<pid)" 2>/dev/null
    term kill-server
}

# open_view ARGUMENT...: runs probeprof, and waits for its first rows.
open_view() {
    open_terminal "$PROBEPROF" "$@"
    see "$FIGURES"
}

open_live_view() {
    start_board demo
    start_openocd dap
    open_view "$@" "$ELF"
}

# copy_elf_from_afar FILE: a copy of the demo's ELF whose sources are in a folder that does not exist.
copy_elf_from_afar() {
    LC_ALL=C sed 's|/sim/firmware|/sim/far_away|g' "$FIRMWARE/demo.elf" >"$1"
}

# record_demo ELF DURATION: makes run.ppr, with a copy of the demo firmware's ELF, and ends the board.
record_demo() {
    start_board demo
    start_openocd dap
    expect_status 0 record --duration "$2" -o run.ppr "$1"
    stop_process "$OPENOCD_PID"
    stop_process "$BOARD_PID"
}

use_demo_recording() {
    ELF=$FIRMWARE/demo.elf
    cp "$DEMO_RECORDING" run.ppr
}

press() {
    term send-keys -t "$WINDOW" "$@"
}

type_text() {
    press -l -- "$1"
}

has_size() {
    [[ $(stty -F "$(pane pane_tty)" size) == "$2 $1" ]]
}

resize() {
    term resize-window -t "$WINDOW" -x "$1" -y "$2"
    wait_for "the size $1x$2" has_size "$1" "$2"
}

pane() {
    term display-message -p -t "$WINDOW" "#{$1}"
}

# The view ends each frame with the cursor at the bottom left.
capture_whole_frame() {
    local alternate x y height
    term display-message -p -t "$WINDOW" '#{alternate_on} #{cursor_x} #{cursor_y} #{pane_height}' \; \
        capture-pane -p -t "$WINDOW" >frame
    { read -r alternate x y height && cat >out; } <frame
    ((!alternate || (x == 0 && y == height - 1)))
}

# Leaves the screen in the file out, which a failed test prints.
capture() {
    wait_for "a whole frame" capture_whole_frame
}

capture_with_attributes() {
    term capture-pane -p -e -t "$WINDOW" >out
}

shows() {
    capture && grep -Eq -- "$1" out
}

lacks() {
    capture && ! grep -Eq -- "$1" out
}

see() {
    wait_for "/$1/ on the screen" shows "$1"
}

see_no() {
    wait_for "/$1/ to leave the screen" lacks "$1"
}

see_selected() {
    see "^(▸|>).*$1"
}

# Prints the names in the table, from the last capture.
names() {
    sed -En "s/^.? *<?[0-9.]+%[* ] *[0-9.]+-[0-9.]+ [^0-9]*[0-9]+  ([^ ]+).*/\1/p" out
}

samples_shown() {
    capture && sed -En 's/^ Method.*Samples ([0-9]+).*/\1/p' out
}

# samples_are TEST NUMBER, as in `samples_are -gt 1000`.
samples_are() {
    local shown
    shown=$(samples_shown)
    [[ $shown ]] && test "$shown" "$1" "$2"
}

keep_filter() {
    press / C-u
    type_text "$1"
    press Enter
    see "with \"$1\""
    see 'q Quit'
}

expect_exit() {
    wait_for "the program to end" test -s status
    [[ $(<status) == "$1" ]] || fail "the program ended with $(<status), not $1"
}

screen_is_given_back() {
    [[ $(pane alternate_on)$(pane cursor_flag)$(pane keypad_cursor_flag) == 010 ]]
}

expect_terminal_given_back() {
    wait_for "the ordinary screen, cursor and keypad" screen_is_given_back
    cmp modes-before modes-after || fail "the terminal's modes were left changed"
    term capture-pane -p -S - -t "$WINDOW" >out
    expect_text out '^before the view'
    expect_no_text out 'q Quit'
}

quit_view() {
    press q
    expect_exit 0
    expect_terminal_given_back
}
