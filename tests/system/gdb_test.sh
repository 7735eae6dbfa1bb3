#!/usr/bin/env bash
# A GDB server as the probe, and probeprof beside a GDB.
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"
# shellcheck source=gdb.sh
source "$(dirname "$0")/gdb.sh"

test_true_profile_with_one_counted_halt() {
    start_board steady-72 --latency-us 50
    start_gdb_server -c 'adapter speed 4000'
    start_probeprof --format json --probe "gdb:localhost:$GDB_PORT" --allow-halt --duration 2min "$ELF"
    for reads in 1000 2000 3000 4000 5000; do wait_for "$reads samples" truth_holds ".link.pcsr_reads > $reads"; done
    kill -INT "$PROBEPROF_PID"
    finish_probeprof 0
    expect_text err 'will probably halt the core'
    expect_json out '.method == "pcsr" and .samples.unknown == 0 and (has_warning("elf_mismatch") | not)'
    expect_true_shares out 3
    expect_target_left_alone 1
    expect_json out '.intrusion | .halts == 1 and .halted_s > 0'
    expect_core_running
}

test_a_server_that_does_not_halt() {
    start_board steady-72
    start_gdb_server -c 'stm32f1x.cpu configure -event gdb-attach list'
    profile --probe "gdb:localhost:$GDB_PORT" --allow-halt --duration 500ms
    expect_json out '.intrusion.halts == 0 and .samples.total > 0'
    expect_target_left_alone
}

test_refusals_come_before_connecting() {
    start_board steady-72
    start_gdb_server
    local probe=gdb:localhost:$GDB_PORT
    expect_status 1 --probe "$probe" "$ELF"
    expect_text err 'halt the core'
    expect_text err 'Tcl'
    expect_status 1 --probe "$probe" --allow-halt --max-halt 1ms "$ELF"
    expect_text err 'max-halt'
    expect_status 2 --probe "$probe" --allow-halt --speed 4M "$ELF"
    expect_status 1 --probe "$probe" --allow-halt --swo-from serial:missing "$ELF"
    expect_status 2 --probe gdb --allow-halt "$ELF"
    expect_text err 'gdb:localhost:3333'
    expect_no_text openocd.log "accepting 'gdb'"
    expect_target_left_alone
    stop_process "$OPENOCD_PID"
    expect_status 1 --probe "gdb:127.0.0.1:$GDB_PORT" --allow-halt "$ELF"
    expect_text err 'cannot reach a GDB server.*refused'
}

test_the_core_runs_after_an_error_and_after_a_kill() {
    start_board steady-72
    start_gdb_server
    board fault pcsr-zero
    expect_status 1 --probe "gdb:localhost:$GDB_PORT" --allow-halt "$ELF"
    expect_core_running
    board clear pcsr-zero
    board mark
    start_probeprof record --probe "gdb:localhost:$GDB_PORT" --allow-halt "$ELF"
    wait_for "samples" truth_holds '.link.pcsr_reads > 100'
    stop_process "$PROBEPROF_PID"
    expect_core_running
}

# OpenOCD halts the core, fails to recognise the flash, and hangs up before it reads a packet.
test_a_server_that_halts_and_hangs_up_is_reported() {
    start_board steady-72 --fault chip-id=0x413
    start_gdb_server
    expect_status 1 --probe "gdb:localhost:$GDB_PORT" --allow-halt "$ELF"
    core_is halted || fail "this OpenOCD no longer leaves the core halted"
    expect_text err 'may have left the core halted'
    expect_text err 'gdb_memory_map disable'
}

# OpenOCD answers a failed read with zeros.
test_a_lost_target_is_a_gap_and_a_lost_server_keeps_the_recording() {
    start_board steady-72
    start_gdb_server
    start_probeprof record --probe "gdb:localhost:$GDB_PORT" --allow-halt "$ELF"
    wait_for "samples" truth_holds '.link.pcsr_reads > 500'
    board fault no-target
    sleep 1
    stop_process "$OPENOCD_PID"
    finish_probeprof 1
    expect_text err 'closed the connection'
    expect_status 0 report run.ppr --format json
    expect_json out 'has_warning("target_lost") and .samples.total > 0 and .samples.unknown == 0'
}

# The comparators of the FPB and the DWT.
comparators() {
    tcl 'concat [read_memory 0xE0002000 32 10] [lmap n {0 1 2 3} {read_memory [expr {0xE0001020 + 16 * $n}] 32 3}]'
}

# debugger COMMAND: has the GDB carry it out, and waits until it has.
debugger() {
    local mark=done-$((++debugger_commands))
    printf '%s\necho %s\\n\n' "$1" "$mark" >&"$to_gdb"
    wait_for "GDB's $1" grep -q "$mark\$" gdb.log
}

interruptions_exceed() {
    (($(grep -c 'received signal SIGINT' gdb.log) > $1))
}

run_to() {
    local interruptions
    interruptions=$(grep -c 'received signal SIGINT' gdb.log || true)
    debugger interrupt
    wait_for "GDB to stop the core" interruptions_exceed "$interruptions"
    debugger "thbreak $1"
    debugger 'continue &'
    wait_for "the breakpoint in $1" grep -q "Temporary breakpoint .*, .*$1" gdb.log
}

test_beside_a_debugger_with_a_breakpoint_and_a_watchpoint() {
    command -v gdb-multiarch >/dev/null || skip "gdb-multiarch is not installed"
    start_board steady-8 # With a breakpoint set, the board cannot keep up with a faster clock.
    start_gdb_server
    mkfifo commands
    gdb-multiarch -nx -q "$ELF" <commands >gdb.log 2>&1 &
    started_pids+=($!)
    on_exit 'tail -n 8 gdb.log'
    local debugger_commands=0 to_gdb before
    exec {to_gdb}>commands
    debugger 'set breakpoint always-inserted on'
    debugger "target extended-remote 127.0.0.1:$GDB_PORT"
    debugger 'hbreak main'
    debugger 'watch *(int *)0x20003000'
    debugger 'continue &'
    wait_for "the core to run" core_is running
    before=$(comparators)
    [[ $before == *0x20003000* ]] || fail "GDB set no watchpoint: $before"
    board mark

    start_probeprof --format json --duration 60s "$ELF"
    wait_for_swo
    [[ $(comparators) == "$before" ]] || fail "the comparators changed during the run"
    run_to trim_cache
    sleep 0.5
    core_is halted || fail "the core was resumed behind GDB's back"
    board mark
    debugger 'continue &'
    wait_for "more samples" truth_holds '.swo.samples_due > 60000'
    kill -INT "$PROBEPROF_PID"
    finish_probeprof 0
    expect_json out '.method == "swo" and .intrusion.halts == 0 and has_warning("target_halted")'
    expect_json out 'has_warning("elf_mismatch") or has_warning("clock_changed") | not'
    expect_true_shares out 1.5
    [[ $(comparators) == "$before" ]] || fail "the comparators were left changed"
    run_to log_event
}

run_test "$@"
