#!/usr/bin/env bash
# The tabs, and the one for counters.
# shellcheck source=tests/tui/lib.sh
source "$(dirname "$0")/lib.sh"

test_counters_have_a_tab() {
    open_live_view -e cycles,folded
    see '\[1 Hotspots\] +2 Counters'
    press 2
    see '\[2 Counters\]'
    see 'cycles +[0-9,]+ +[0-9,]+ +[0-9]+%'
    see 'folded +not counted'
    press ']'
    see '\[1 Hotspots\]'
    quit_view
}

run_test "$@"
