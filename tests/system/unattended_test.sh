#!/usr/bin/env bash
# Runs that nobody watches: a test command, cues, time limits and probeprof.ini.
# The commands in single quotes are for another shell.
# shellcheck disable=SC2016
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

# wait_for_samples [COUNT]: until so many more have been polled. SWO goes on while probeprof is not looking.
wait_for_samples() {
    local taken='.link.pcsr_reads'
    sleep 0.5
    board truth
    wait_for "samples" truth_holds "$taken > $(jq "$taken" truth.json) + ${1:-800}"
}

# Lets a command of `bash -c` use board, tcl and the truth.
share_helpers() {
    export CONTROL_PORT FIRMWARE
    export -f board tcl fail wait_for truth_holds wait_for_samples
}

report() {
    expect_status 0 report run.ppr --format json
}

test_a_command_flashes_and_other_firmware_is_left_out() {
    start_board names-zephyr
    write_adapter_config dap
    share_helpers
    expect_status 0 record "$FIRMWARE/steady-8.elf" -f adapter.cfg -f target/stm32f1x.cfg -- bash -ec '
        for port in "$PROBEPROF_GDB_PORT" "$PROBEPROF_TELNET_PORT"; do ((port > 0)); done
        wait_for_samples
        TCL_PORT=$PROBEPROF_TCL_PORT tcl "reset halt"
        board load "$FIRMWARE/steady-8.elf"
        TCL_PORT=$PROBEPROF_TCL_PORT tcl "reset run"
        sleep 0.5
        wait_for_samples 2000
        echo tests passed'
    expect_text out 'tests passed'
    expect_no_text err $'\033|\r'
    report
    expect_json out 'has_warning("elf_mismatch") | not'
    expect_json out 'any(.warnings[]; .message | test("held other firmware")) and .gap_s > 0'
    expect_json out '.samples.unknown == 0 and .samples.total > 1000'
    expect_true_shares out 5
}

test_only_other_firmware_is_a_failure() {
    start_board names-zephyr
    start_openocd
    share_helpers
    expect_status 1 record "$FIRMWARE/steady-8.elf" -- bash -c wait_for_samples
    expect_text err 'steady-8.elf is not the firmware'
    expect_text err 'no samples were taken'
}

test_a_failed_command_or_a_timeout_keeps_the_recording() {
    start_board steady-8
    start_openocd
    share_helpers
    expect_status 1 record "$ELF" -- bash -c 'wait_for_samples; exit 7'
    expect_text err 'bash failed with status 7'
    report
    expect_json out 'has_warning("run_failed") and .samples.total > 0'

    expect_status 1 record "$ELF" --timeout 2s -- sh -c 'sleep 100 & echo $! >child; wait'
    expect_text err 'timed out after 2 s, waiting for sh to end'
    wait_for "the command's child to end" eval '[[ $(ps -o stat= -p "$(<child)") != [RS]* ]]'
    report
    expect_json out 'has_warning("run_failed") and .samples.total > 0'

    expect_status 1 record "$ELF" -- ./absent
    expect_text err 'cannot run ./absent'
    expect_status 2 record "$ELF" --
    expect_target_left_alone
}

test_wait_reset_starts_at_the_reset() {
    start_board steady-8
    start_openocd
    start_probeprof record "$ELF" --wait-reset --duration 1s --timeout 60s
    wait_for "the note" grep -q 'Waiting for the target to be reset' err
    sleep 1.5
    tcl "reset run" >/dev/null
    finish_probeprof 0
    report
    expect_json out '(.warnings[].message | capture("misses at most its first (?<ms>[0-9]+) ms").ms | tonumber) as $ms
        | $ms > 0 and (.gap_s * 1000 - $ms | fabs) < 5 and .duration_s >= 1 and .duration_s < $ms / 1000 + 2 and .samples.total > 0'
    jq -r '.warnings[].message' out

    expect_status 1 record "$ELF" --wait-reset --timeout 1s
    expect_text err 'waiting for a reset'
}

test_until_text() {
    start_board printer-passive
    start_openocd
    expect_status 0 record "$ELF" --until-text $'7\nline 0' --timeout 60s
    report
    expect_json out '.text[0].text | contains("7\nline 0")'
    expect_status 1 record "$ELF" --until-text 'never' --timeout 1s
    expect_text err "waiting for the text 'never'"
    expect_status 1 record "$ELF" --until-text 'line' --method pcsr --timeout 60s
    expect_text err 'cannot hear the firmware'
}

test_until_a_value() {
    start_board steady-8
    start_openocd
    local word
    # A variable in RAM that the firmware leaves alone.
    word=0x20002000
    echo 'unsigned verdict; void unused(void) {}' | arm-none-eabi-gcc -g -mthumb -mcpu=cortex-m3 -nostdlib -x c - -Wl,-e0,-Ttext=0x0800F000,-Tbss=$word -o data.elf
    tcl "mww $word 0" >/dev/null
    start_probeprof record "$ELF" data.elf --until verdict=0x2A --timeout 60s
    wait_for_samples
    kill -0 "$PROBEPROF_PID" || fail "it ended before the variable had the value"
    tcl "mww $word 42" >/dev/null
    finish_probeprof 0

    # That value is from the last test.
    expect_status 1 record "$ELF" data.elf --until verdict=42 --timeout 1.5s -- true
    expect_text err 'waiting for verdict=42'
    expect_status 2 record "$ELF" --until resutl=1
    expect_text err 'result'
    expect_status 2 record "$ELF" --until result=many
    expect_status 2 record "$ELF" --until result
}

# Each has files of the same names, as checkouts on one runner do. All are sampling before any is reset.
test_four_boards_at_once() {
    local i pids=() ports=()
    for i in 0 1 2 3; do
        mkdir "$i"
        cd "$i"
        start_board steady-8
        ports+=("$CONTROL_PORT")
        write_adapter_config dap
        share_helpers
        "$PROBEPROF" record "$ELF" -f adapter.cfg -f target/stm32f1x.cfg --timeout 100s -- bash -ec '
            wait_for_samples
            touch sampling
            wait_for "the others" eval "((\$(ls ../?/sampling | wc -l) == 4))"
            TCL_PORT=$PROBEPROF_TCL_PORT tcl "reset run"
            sleep 1
            wait_for_samples 2000
            ' >out 2>err </dev/null &
        pids+=($!)
        started_pids+=($!)
        cd ..
    done
    for i in 0 1 2 3; do
        cd "$i"
        wait "${pids[i]}" || fail "board $i: $(<err)"
        CONTROL_PORT=${ports[i]}
        report
        expect_json out 'any(.warnings[]; .message | test("reset 1 time")) and .samples.unknown == 0'
        expect_json out 'has_warning("cleaned_up") or has_warning("no_journal") or has_warning("elf_mismatch") | not'
        expect_true_shares out 5
        # OpenOCD's `reset run` itself halts the core for a moment, and writes AIRCR.
        expect_json truth.json '.resets == 1 and .halts <= 1 and all(.stray_writes[]; .address == 3758157068)'
        cd ..
    done
}

test_the_project_file() {
    start_board steady-8
    start_openocd
    cp "$ELF" app.elf
    printf '\xEF\xBB\xBF# Ours\r\n ELF = "app.elf"\r\nProbe=openocd:%s\r\nmethod: swo\r\nExceptions = No\r\nduration = 1h\r\n\r\n' \
        "$PROBEPROF_OPENOCD" >probeprof.ini
    printf '[Record]\r\nduration = 300ms\r\nWait_Reset = off\r\n' >>probeprof.ini
    PROBEPROF_OPENOCD=127.0.0.1:1 expect_status 0 record --method pcsr --timeout 60s
    report
    expect_json out '.method == "pcsr" and .duration_s < 20'
    expect_status 2 record --no-ini
    expect_text err 'ELF file is missing'

    local line
    for line in 'allow-halt = yes' 'Allow_Interrupt = 1' 'openocd-file = a.cfg' 'f = a.cfg' 'command = touch ran' \
        'take-swo-pin = yes' 'output = a' 'method = "Halt"' 'target = chip.ini'; do
        printf '[stat]\n%s\n' "$line" >probeprof.ini
        expect_status 1 record app.elf --duration 10ms
        expect_text err 'probeprof.ini, line 2: .* command line'
    done
    echo 'duraton = 1s' >probeprof.ini
    expect_status 1 record app.elf
    expect_text err 'did you mean duration'
    echo 'duration = soon' >probeprof.ini
    expect_status 1 record app.elf
    expect_text err 'line 1: --duration takes'
    expect_target_left_alone
}

run_test "$@"
