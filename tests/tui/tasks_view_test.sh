#!/usr/bin/env bash
# The tabs of tasks and of variables.
# shellcheck source=tests/tui/lib.sh
source "$(dirname "$0")/lib.sh"

test_tasks_and_variables_are_shown_live() {
    start_board names-zephyr
    start_openocd dap
    open_view --tasks --watch ticks --method swo --clock 8MHz "$ELF"
    see '2 Tasks.* 3 Variables'
    press 3
    see 'ticks = [0-9]+ +from [0-9]+ to [0-9]+'
    see 'writes by SysTick_Handler'
    cat out
    press 2
    see 'Share +95% +Switches +Longest run .* Task'
    see '^>.* rest'
    cat out
    press Enter
    see 'in rest'
    press 2 u
    see_no 'in rest'
    resize 20 5
    press 2 Down 3 Down
    resize 80 24
    see 'ticks = '
    quit_view
}

run_test "$@"
