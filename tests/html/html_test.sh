#!/usr/bin/env bash
# The HTML report: its data, and the page in real browsers. Those run only with PP_FULL_TESTS=1.
# shellcheck source=../system/lib.sh
source "$(dirname "$0")/../system/lib.sh"

HERE=$SOURCE_DIR/tests/html

need_browser() {
    [[ ${PP_FULL_TESTS:-} ]] || skip "starts a browser, so runs with PP_FULL_TESTS=1"
    hash "$1" node || fail "./scripts/test --full installs what is missing"
    export HOME=$WORK_DIR
}

# report_of INPUT [OPTION...]: leaves report.html, its data in data.json, and the JSON report in report.json.
report_of() {
    expect_status 0 report "$@" -o report.json
    expect_status 0 report "$@" -o report.html
    sed -n 's|^<script type="application/json" id="data">\(.*\)</script>$|\1|p' report.html >data.json
}

make_known_run() {
    "$BUILD_DIR/tests/html/made_up_run" known run.ppr
}

# A list of PCs: each of the first 20 halfwords of a function, once.
list_pcs_of() {
    local start
    start=$(arm-none-eabi-nm "$FIRMWARE/demo.elf" | sed -n "s/ [Tt] $1\$//p")
    for ((i = 0; i < 40; i += 2)); do printf '%08x\n' $((0x$start + i)); done >pcs.txt
}

test_hostile_names_cannot_end_the_data() {
    make_known_run
    report_of run.ppr
    expect_no_text data.json '<'
    expect_json data.json '.report.functions[1].name | startswith("</script><img")'
    [[ $(grep -oi '</script' report.html | wc -l) == 2 ]] || fail "the page has more than its two scripts"
    expect_no_text report.html '(src|href)="(https?:)?//|^import |^export '
}

test_a_file_name_that_is_not_utf8_is_shown() {
    make_known_run
    mv run.ppr $'r\xe9<b>\n.ppr'
    report_of $'r\xe9<b>\n.ppr'
    expect_json data.json '.title == "r?<b> .ppr"'
}

test_a_range_has_only_its_own_samples() {
    make_known_run
    report_of run.ppr --from 350ms --to 750ms
    expect_json data.json '.report.samples.total == 3500 and (.timeline | .begin == 350e6 and .end == 750e6
        and .tracks[0].count == 3500 and ([.lanes[] | {(.role): .count}] | add) == {handler: 35, losses: 1, gaps: 1})'
}

test_tasks_and_variables_get_lanes() {
    "$BUILD_DIR/tests/html/made_up_run" rtos run.ppr
    report_of run.ppr
    expect_json data.json '.timeline.lanes | map({(.name): .count}) | add == {control: 10, logger: 10, turns: 10}'
    expect_json data.json '[.timeline.lanes[].lengths // empty] | sort == [[300000, 9], [700000, 9]]'
}

test_no_source_leaves_out_only_the_text() {
    list_pcs_of fir_filter
    report_of pcs.txt --elf "$FIRMWARE/demo.elf"
    local line
    line=$(jq -r '[.sources[][]] | max_by(length)' data.json)
    grep -qF -- "$line" "$SOURCE_DIR/sim/firmware/demo/filter.c" || fail "not a line of filter.c: $line"
    cp data.json with.json
    report_of pcs.txt --elf "$FIRMWARE/demo.elf" --no-source
    expect_json data.json '.sources == {} and ([.listings[][][7]] | add) == .report.samples.total'
    expect_json data.json "([.listings[][]] | length) == $(jq '[.listings[][]] | length' with.json)"
    expect_json data.json '.timeline.axis == "samples"'
}

test_a_full_disk_is_an_error() {
    make_known_run
    echo old >report.html
    (
        trap '' XFSZ
        ulimit -f 40
        expect_status 1 report run.ppr -o report.html
    )
    expect_text err 'report\.html'
    [[ $(cat report.html*) == old ]] || fail "the old report was not left as it was"
    expect_status 1 report run.ppr --format html -o /dev/full
}

test_chromium_zooms_pans_selects_searches_and_drills_down() {
    need_browser chromium
    make_known_run
    report_of run.ppr
    node "$HERE/known_run.mjs" report.html
}

test_chromium_draws_overlapping_gem5_instructions() {
    need_browser chromium
    local cycle unit name event status id
    while read -r cycle unit name event status id; do
        echo "${cycle}000: system.cpu1.ncp: [STC Perf Tag] UnitName:$unit,InstName:$name,Event:$event,Status:$status,InstId:$id"
    done >gem5.log <<'LOG'
10 vme vadd Issue once a
10 vme vadd InstInNCP start a
20 vme vmul InstInNCP start b
25 vme vsub InstInNCP start c
30 vme vadd InstInNCP stop a
40 mme mmul InstInNCP start d
45 vme vsub InstInNCP stop c
60 vme vmul InstInNCP stop b
80 vme vadd InstInNCP start a
90 mme mmul InstInNCP stop d
110 vme vadd InstInNCP stop a
LOG
    report_of gem5.log
    node "$HERE/gem5.mjs" report.html
}

test_chromium_shows_tasks_and_variables_as_the_json_has_them() {
    need_browser chromium
    "$BUILD_DIR/tests/html/made_up_run" rtos run.ppr
    report_of run.ppr
    node "$HERE/against_json.mjs" report.html report.json Hotspots Timeline Tasks Variables
}

test_chromium_shows_source_and_instructions_with_the_same_heat() {
    need_browser chromium
    list_pcs_of fir_filter
    report_of pcs.txt --elf "$FIRMWARE/demo.elf"
    node "$HERE/against_json.mjs" report.html report.json Source 'Functions seen'
}

test_chromium_shows_counters_as_the_json_has_them() {
    need_browser chromium
    start_board steady-8
    start_openocd
    expect_status 0 stat --duration 1s --interval 200ms -o run.ppr
    report_of run.ppr
    node "$HERE/against_json.mjs" report.html report.json Timeline Counters
}

test_chromium_finds_every_sample_of_a_summarised_run() {
    need_browser chromium
    "$BUILD_DIR/tests/html/made_up_run" long run.ppr
    report_of run.ppr
    (($(stat -c %s report.html) < 20000000)) || fail "the report has $(stat -c %s report.html) bytes"
    node "$HERE/long_run.mjs" report.html report.json
}

test_chromium_draws_a_flame_graph() {
    need_browser chromium
    "$BUILD_DIR/tests/html/made_up_run" rtos run.ppr
    report_of run.ppr
    node "$HERE/against_json.mjs" report.html report.json 'Flame graph' Branches
}

test_firefox_draws_the_timeline() {
    need_browser firefox-esr
    make_known_run
    report_of run.ppr
    mkdir profile
    cp "$HERE/firefox_prefs.txt" profile/user.js
    firefox-esr --headless --offline --no-remote --profile profile --window-size 1360,820 \
        --screenshot "$PWD/firefox.png" "file://$PWD/report.html#timeline" >out 2>err
    node "$HERE/firefox_picture.mjs" firefox.png
}

run_test "$@"
