#!/usr/bin/env bash
# The tabs of tasks and of variables.
# shellcheck source=tests/tui/lib.sh
source "$(dirname "$0")/lib.sh"

test_tasks_and_variables_are_shown_live() {
    start_board demo-tasks
    start_openocd dap
    open_view --tasks --watch status.state --watch status.temperature --clock 72MHz "$ELF"
    see '2 Tasks.* 3 Variables'
    press 3
    see 'status.state = [A-Z]+ +from PARKED to RUNNING'
    see 'writes by supervisor_task'
    cat out
    press 2
    see 'Share +95% +Switches +Longest run .* Task'
    see '^>.* IDLE'
    cat out
    press Enter
    see 'in IDLE'
    see check_stacks
    see_no goertzel_power
    press 2 u
    see goertzel_power
    resize 20 5
    press 2 Down 3 Down
    resize 80 24
    see 'status.temperature = '
    quit_view
}

run_test "$@"
