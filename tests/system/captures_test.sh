#!/usr/bin/env bash
# `report` on other tools' files, as a user runs it.
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

F105=$SOURCE_DIR/../shared/captures/swo/f105-tpiu

test_an_archive_through_a_pipe_becomes_a_recording() {
    [[ -f $F105.sr ]] || skip "the captures are absent"
    expect_status 0 report "$F105.sr" --format json
    mv out direct.json
    expect_json direct.json '.samples.total == 393 and .line == "NRZ on channel SWO" and .duration_s == 0.05'
    "$PROBEPROF" report - -o run.ppr < <(cat "$F105.sr") >out 2>err
    expect_text out '^Samples +393'
    expect_status 0 report run.ppr --format json
    cmp out direct.json || fail "the recording differs from its capture"
    expect_status 0 report "$F105.vcd" --from 10ms --to 20ms --format json
    expect_json out '.samples.total >= 77 and .samples.total <= 80'
}

test_a_list_of_pcs_gets_its_names_into_the_recording() {
    arm-none-eabi-nm "$FIRMWARE/demo.elf" | awk '$3 == "crc32" { print $1; print $1; print $1 } $3 == "fir_filter" { print $1 }' >pcs
    expect_status 0 report pcs --elf "$FIRMWARE/demo.elf" -o run.ppr
    "$PROBEPROF" report - --format json <run.ppr >out 2>err
    expect_json out '[.functions[] | [.name, .samples]] == [["crc32", 3], ["fir_filter", 1]]'
}

test_a_failed_conversion_keeps_the_old_recording() {
    echo old >run.ppr
    printf 'Time [s],SWO\n0.0,1\n0.5,1\n' >flat.csv
    expect_status 1 report flat.csv -o run.ppr
    expect_text err "channel 'SWO' is flat"
    [[ $(cat run.ppr*) == old ]] || fail "the old recording was touched"
}

run_test "$@"
