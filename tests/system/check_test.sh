#!/usr/bin/env bash
# `check` and `diff` as a CI job runs them. Their error rates are tested in tests/statistics/.
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

# record_until CONDITION FILE ARGUMENT...: records until the board's truth meets it, however busy the host.
record_until() {
    board mark
    start_probeprof record -o "$2" "${@:3}"
    wait_for "enough of a run" truth_holds "$1"
    kill "$PROBEPROF_PID"
    finish_probeprof 0
}

expect_xpath() {
    [[ $(xmllint --xpath "boolean($1)" junit.xml) == true ]] || fail "not true of junit.xml: $1"$'\n'"$(cat junit.xml)"
}

# expect_verdict STATUS BUDGET [OPTION...]
expect_verdict() {
    printf '%b\n' "$2" >budget.ini
    expect_status "$1" check run.ppr --budget budget.ini --junit junit.xml "${@:3}"
}

test_each_verdict_has_its_status_and_its_junit() {
    start_board steady-8
    start_openocd
    cp "$ELF" app.elf
    record_until '.swo.samples_due > 25000' run.ppr app.elf

    local loose='[cpu]\nmax_load = 100%\n[function decode_*]\nmax_share = 60%'
    expect_verdict 0 "$loose\nmax_increase = 30%" --baseline run.ppr
    expect_xpath '//testsuite[@tests=3 and @failures=0 and @errors=0]'
    mv out plain
    expect_verdict 0 '\xEF\xBB\xBF[CPU]\r\n  Max_Load=100 %\r\n\r\n[ Function  decode_* ]\r\nMAX_SHARE\t= 60%\r\nmax_increase =30%\r' \
        --baseline run.ppr
    cmp plain out

    expect_verdict 3 '[function decode_frame]\nmax_share = 1%\n[function <a&"b">]\nmax_share = 1%'
    expect_text err 'over budget: \[function decode_frame\] max_share = 1%'
    expect_text err 'decode_frame: [0-9.]+% \([0-9.]+% to [0-9.]+%\)'
    expect_xpath '//testcase[@line=2]/failure[contains(@message, "decode_frame: ")]'
    expect_xpath "//testcase[contains(@name, '<a&\"b\">')]/error[contains(., 'the ELF has no such function')]"

    expect_verdict 1 '[cpu]\nmax_laod = 80%'
    expect_xpath '//testsuite[@tests=1 and @errors=1]//error[contains(@message, "did you mean max_load")]'
    expect_verdict 1 "$loose\n[quality]\nmin_samples = 100M"
    expect_verdict 1 "$loose" --elf "$FIRMWARE/demo.elf"
    expect_text err 'not the code that run.ppr was recorded with'
    expect_verdict 1 "$loose" --baseline absent.ppr
    expect_status 1 check run.ppr --budget app.elf
    expect_status 2 check run.ppr
    expect_status 2 check run.ppr --budget budget.ini --junit ./run.ppr

    # It ran before the recording began.
    expect_verdict 0 '[function Reset_Handler]\nmax_share = 0%'
    rm app.elf
    expect_verdict 1 '[function Reset_Handler]\nmax_share = 0%'
    expect_verdict 0 '[function Reset_Handler]\nmax_share = 0%' --elf "$ELF"
    expect_verdict 0 "$loose"

    truncate -s -3 run.ppr
    expect_verdict 1 "$loose"
    expect_text out 'the run \(truncated\)'
    record_until '.swo.samples_due > 25000' run.ppr "$FIRMWARE/tick-64.elf"
    expect_verdict 1 '[cpu]\nmax_load = 100%'
    expect_text out 'the run \(elf_mismatch\)'
}

test_two_builds_are_compared_in_each_format() {
    start_board steady-8
    start_openocd
    record_until '.while_sampling.seconds > 3' old.ppr "$ELF"
    stop_process "$OPENOCD_PID"
    stop_process "$BOARD_PID"
    start_board demo-tasks
    start_openocd
    record_until '.seconds > 5 and .packets.data > 3000' run.ppr --tasks --clock 72MHz "$ELF"
    record_until '.packets.exception > 3000' both.ppr --exceptions --tasks --clock 72MHz "$ELF"

    expect_status 0 diff old.ppr run.ppr
    expect_text out '^Only the new run has tasks'
    expect_text out ' [0-9.]+% +- +-[0-9.]+ points .* function +decode_frame$'
    expect_status 0 diff old.ppr run.ppr -o diff.md
    expect_text diff.md '^\| decode\\_frame \| function \| [0-9.]+% \| - \|'
    expect_status 0 diff old.ppr run.ppr --format json
    expect_json out 'any(.changes[]; .name == "decode_frame" and .verdict == "down" and .only_in == "old"
        and .change_low < .change and .change < .change_high and .change_high < 0 and .change == .new - .old)'
    expect_status 0 diff both.ppr both.ppr --format json
    expect_json out '([.changes[].kind] | unique) == ["cpu", "exception", "function", "task"]
        and all(.changes[]; .verdict != "up" and .verdict != "down")'
    expect_status 2 diff old.ppr
    expect_status 2 diff old.ppr run.ppr --format csv
    expect_status 2 diff old.ppr run.ppr -o old.ppr

    expect_verdict 3 '[task IDLE]\nmax_share = 1%'
    expect_verdict 0 '[task *]\nmax_share = 100%'
    expect_verdict 1 '[task filtre]\nmax_share = 100%'
    expect_verdict 1 '[task filter]\nmax_increase = 100%' --baseline old.ppr
    mv run.ppr baseline.ppr
    mv old.ppr run.ppr
    expect_verdict 3 '[function decode_frame]\nmax_increase = 0%' --baseline baseline.ppr --elf "$FIRMWARE/steady-8.elf"
}

run_test "$@"
