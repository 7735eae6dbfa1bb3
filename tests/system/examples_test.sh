#!/usr/bin/env bash
# The OpenOCD and GDB scripts and the CI jobs of examples/, with real OpenOCD and GDB.
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"
# shellcheck source=gdb.sh
source "$(dirname "$0")/gdb.sh"
# shellcheck source=flashing.sh
source "$(dirname "$0")/flashing.sh"

EXAMPLES=$SOURCE_DIR/examples
export PATH=$BUILD_DIR:$PATH PROBEPROF_DATA=$SOURCE_DIR/configs

set_up_project() {
    start_board "$1"
    cp "$FIRMWARE/steady-8.elf" app.elf
    write_flashing_config
}

set_limit() {
    printf '[cpu]\nmax_load = %s\n[quality]\nmin_samples = 10\n' "$1" >budget.ini
}

# expect_end STATUS COMMAND...
expect_end() {
    local status=0
    timeout 100 "${@:2}" >out 2>err </dev/null || status=$?
    ((status == $1)) || fail "${*:2} ended with $status, not $1"
}

test_the_openocd_one_liner() {
    set_up_project sleepy
    set_limit 100%
    expect_end 0 "$EXAMPLES/openocd/profile.sh" 3s
    expect_text run.html '<html'
    set_limit 5%
    expect_end 1 "$EXAMPLES/openocd/profile.sh" 3s
    expect_text out max_load
    expect_text err 'finished with status 3'

    local openocd=(openocd -f board.cfg -f "$PROBEPROF_DATA/openocd/probeprof.tcl" -c)
    expect_end 1 "${openocd[@]}" 'probeprof absent.elf'
    expect_end 1 "${openocd[@]}" 'set PROBEPROF ./absent; probeprof app.elf'
    expect_end 1 "${openocd[@]}" 'probeprof app.elf -budgte budget.ini'
    expect_text err 'unknown option -budgte'
}

test_the_gdb_file() {
    start_board steady-8
    start_gdb_server
    cp "$ELF" "my app.elf"
    # The board holds the firmware already.
    sed "s,/usr/share/probeprof,$PROBEPROF_DATA,; s/:3333/127.0.0.1:$GDB_PORT/; /^load/d; s/10s/3s/" \
        "$EXAMPLES/gdb/profile.gdb" >profile.gdb
    set_limit 100%
    expect_end 0 gdb-multiarch -nx -batch -x profile.gdb "my app.elf"
    expect_text out max_load
    set_limit 5%
    expect_end 3 gdb-multiarch -nx -batch -x profile.gdb "my app.elf"
}

# run_job FILE STATUS: runs the job's probeprof commands as a runner does.
run_job() {
    sed -n 's/^ *- \(run: \)\?\(probeprof .*\)/\2/p' "$EXAMPLES/ci/$1" >job.sh
    (($(wc -l <job.sh) == 4)) || fail "$1 has not four commands"
    rm -f run.html junit.xml
    expect_end "$2" bash -e job.sh
    expect_text run.html '<html'
}

test_the_ci_jobs() {
    set_up_project sleepy
    cp "$EXAMPLES"/ci/{probeprof.ini,budget.ini,test-on-board.sh} .
    # The runs here are too short to judge close limits.
    sed -i 's/^min_samples.*/min_samples = 10/; s/= [0-9]*%/= 100%/' budget.ini
    export TEST_SECONDS=4 GITHUB_STEP_SUMMARY=summary.md
    expect_status 0 record app.elf -f board.cfg -o baseline.ppr -- ./test-on-board.sh
    run_job github-actions.yml 0
    expect_no_text junit.xml '<failure|<error'
    [[ -s summary.md ]] || fail "the job's summary is empty"
    set_limit 5%
    run_job gitlab-ci.yml 3
    expect_text junit.xml '<failure'
}

run_test "$@"
