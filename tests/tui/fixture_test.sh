#!/usr/bin/env bash
# Makes the one recording that the other tests browse; ctest runs this before them.
# shellcheck source=tests/tui/lib.sh
source "$(dirname "$0")/lib.sh"

test_records_the_demo_for_the_view() {
    # The ELF goes with this test's folder, so the recording opens as it would on another computer.
    copy_elf_from_afar demo.elf
    record_demo demo.elf 1.5s
    expect_status 0 report --format json run.ppr
    expect_json out 'any(.functions[]; .name == "fir_filter" and .samples > 100)'
    cp run.ppr "$DEMO_RECORDING"
}

run_test "$@"
