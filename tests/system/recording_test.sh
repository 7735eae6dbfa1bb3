#!/usr/bin/env bash
# Recordings: what is in them, and that nothing recorded is lost.
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

test_a_recording_opens_without_its_elf() {
    start_board steady-72
    start_openocd
    cp "$ELF" app.elf
    expect_status 0 --format json -o run.ppr --duration 1.5s app.elf
    mv out live.json
    rm app.elf
    expect_status 0 report run.ppr --format json
    local same='{samples, pcs, clock_hz, functions: [.functions[] | {name, file, address, samples}] | sort}'
    [[ $(jq -c "$same" out) == "$(jq -c "$same" live.json)" ]] || fail "the recording differs from the live run"
    expect_status 0 report run.ppr --by line
    expect_text out '[a-z]+\.c:[0-9]+'
    expect_status 0 top run.ppr
    expect_text out '\[sleep\]'
    expect_status 0 report run.ppr -o report.json
    expect_json report.json '.schema == 1'
}

test_kill_costs_at_most_the_last_second() {
    start_board steady-72
    start_openocd
    start_probeprof record "$ELF"
    wait_for "two seconds of SWO" truth_holds '.while_sampling.seconds > 2'
    board truth
    kill -KILL "$PROBEPROF_PID"
    finish_probeprof 137
    expect_status 0 report run.ppr --format json
    expect_json out 'has_warning("truncated")'
    expect_json out '(.samples.total + .samples.lost) * .period_cycles / .clock_hz > $truth.while_sampling.seconds - 1'
}

test_openocd_dying_keeps_the_recording() {
    start_board steady-72
    start_openocd
    start_probeprof record "$ELF"
    wait_for_swo
    stop_process "$OPENOCD_PID"
    finish_probeprof 1
    expect_text err 'OpenOCD .* closed the connection'
    expect_text err 'kept in run.ppr'
    expect_status 0 report run.ppr --format json
    expect_json out '.samples.total > 0 and has_warning("run_failed")'
}

test_openocd_stalling_keeps_the_recording() {
    start_board steady-72
    start_openocd
    start_probeprof record "$ELF" --duration 4s
    wait_for_swo
    kill -STOP "$OPENOCD_PID"
    finish_probeprof 1
    expect_text err 'OpenOCD .* does not answer'
    expect_status 0 report run.ppr
}

test_a_full_disk_ends_the_run_and_keeps_what_fitted() {
    start_board steady-72
    start_openocd
    (
        ulimit -f 100
        expect_status 1 record "$ELF" --duration 30s
    )
    expect_text err 'cannot write .*run.ppr'
    expect_target_left_alone
    expect_status 0 report run.ppr --format json
    expect_json out '.samples.total > 0 and has_warning("truncated")'
}

# A pipe that nobody reads stands for the disk.
test_a_blocked_disk_stalls_neither_capture_nor_openocd() {
    start_board steady-72
    start_openocd
    mkfifo disk
    exec 7<>disk
    start_probeprof record "$ELF" -o disk --duration 5s 7>&-
    wait_for "the run to end" truth_holds '.while_sampling.seconds > 3 and .left_changed == []'
    kill -0 "$PROBEPROF_PID" || fail "the pipe took the whole recording, so it never blocked"
    exec 8<disk 7>&-
    cat <&8 >run.ppr
    finish_probeprof 0
    expect_status 0 report run.ppr --format json
    expect_json out '.samples.total > 0.8 * $truth.swo.samples_due and (has_warning("host_loss") | not)'
}

test_a_run_that_fails_to_start_spares_the_old_recording() {
    echo precious >run.ppr
    expect_status 1 record "$FIRMWARE/steady-72.elf"
    start_board steady-72 --fault swo-open
    start_openocd
    expect_status 1 record "$ELF" --method swo
    tcl halt
    expect_status 1 record "$ELF" --duration 0.3s
    expect_text err 'no samples were taken: the core is halted'
    [[ $(cat run.ppr) == precious && $(echo run.*) == run.ppr ]] || fail "run.ppr was touched: $(echo run.*)"
}

test_progress_shows_only_on_a_terminal() {
    start_board steady-72
    start_openocd
    script -qec "'$PROBEPROF' record '$ELF' --duration 1s" terminal </dev/null >/dev/null
    expect_text terminal 'of 1 s: .* samples by'
    expect_status 0 record "$ELF" --duration 0.5s
    expect_no_text err $'\r|\033'
    [[ ! -s out ]] || fail "record wrote to standard output"
}

run_test "$@"
