#!/usr/bin/env bash
# A few of the runs of scripts/fault-runs.
# shellcheck source=native.sh
source "$(dirname "$0")/native.sh"

run_seeds() {
    only_in_full_runs
    local seed
    for seed in "$@"; do bash "$SOURCE_DIR/tests/system/fault_run.sh" "$seed"; done
}

test_a_link_that_fails_during_stops() { run_seeds 25 38 44 76; }
test_signals() { run_seeds 3 7 13 107; }
test_disks_pipes_and_resets() { run_seeds 72 80 110 114; }

run_test "$@"
