#!/bin/bash
# The live view of a chip that gives only counts.
# shellcheck source=tests/tui/lib.sh
source "$(dirname "$0")/lib.sh"
# shellcheck source=tests/system/am275x.sh
source "$(dirname "$0")/../system/am275x.sh"

test_top_shows_the_counters_and_says_that_there_are_no_samples() {
    attach_am275x
    open_terminal "$PROBEPROF" top --target am275x
    see 'no PC samples'
    see 'Events of dsp0'
    see 'cycles:u +[1-9]'
    press q
    wait_for "the view to end" test -s status
    expect_target_left_alone
}

run_test "$@"
