#!/usr/bin/env bash
# The screen of imported spans.
# shellcheck source=tests/tui/lib.sh
source "$(dirname "$0")/lib.sh"

test_a_trace_opens_on_its_units() {
    jq -nc '[(range(40) | {ph: "X", name: "step \(.)", ts: (. * 100), dur: (50 - .), pid: 1, tid: 2}),
             {ph: "C", name: "heap", ts: 4000, pid: 1, args: {used: 7}}]' >trace.json
    open_terminal "$PROBEPROF" trace.json
    see 'Chrome trace, 4 ms'
    see '30.50% +40 +1 +0 +0 +thread 2 +process 1'
    see '1 +50 us +50 us +50 us +50 us +step 0 '
    cat out
    press End
    see '1 +7 +7 +7 +heap used'
    resize 20 5
    press e o Enter Up
    resize 80 24
    see 'step 39'
    quit_view
}

run_test "$@"
