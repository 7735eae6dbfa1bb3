# shellcheck shell=bash
# Shared by the tests that drive the programs as a user does. A test script sources this, defines functions
# named test_*, and ends with `run_test "$@"`. Each test runs in an empty folder of its own.
set -euo pipefail

SOURCE_DIR=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
BUILD_DIR=${PP_BUILD_DIR:-$SOURCE_DIR/build/test}
FIRMWARE=$BUILD_DIR/firmware
PROBEPROF=$BUILD_DIR/probeprof
started_pids=()
exit_commands=()

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

skip() {
    echo "SKIPPED: $*"
    exit 77
}

# on_exit COMMAND: runs it when the test ends, however it ends.
on_exit() {
    exit_commands+=("$1")
}

clean_up() {
    local status=$? command file pid
    for command in "${exit_commands[@]}"; do eval "$command" || true; done
    if ((status != 0 && status != 77)); then
        for file in out err board.log openocd.log; do
            if [[ -s $WORK_DIR/$file && $(head -c 1 "$WORK_DIR/$file") != '{' ]]; then
                echo "--- $file"
                grep -v '^Info' "$WORK_DIR/$file" | tail -n 12 | cut -c 1-400
            fi
        done
    fi
    for pid in "${started_pids[@]}"; do stop_process "$pid"; done
    rm -rf "$WORK_DIR"
    exit "$status"
}

run_test() {
    WORK_DIR=$(mktemp -d)
    trap clean_up EXIT
    cd "$WORK_DIR"
    mkdir tmp
    # Nothing listens on port 1, so no test can reach an OpenOCD that it did not start.
    export PROBEPROF_OPENOCD=127.0.0.1:1 XDG_STATE_HOME=$WORK_DIR/state TMPDIR=$WORK_DIR/tmp
    export PROBEPROF_USB=off # Nor a probe that is plugged into this computer.
    "${1:?give the name of a test_ function}"
}

# wait_for DESCRIPTION COMMAND...: retries for up to 20 s.
wait_for() {
    local description=$1 deadline=$((SECONDS + 20))
    shift
    until "$@"; do
        ((SECONDS < deadline)) || fail "timed out waiting for $description"
        sleep 0.05
    done
}

# stop_process PID: ends a child of this shell, unless it has ended already.
stop_process() {
    if jobs -p | grep -qx "$1"; then
        kill -KILL "$1" 2>/dev/null || true
        wait "$1" 2>/dev/null || true
    fi
}

# start_board FIRMWARE [OPTION...]: sets ELF, BOARD_PID, STLINK_PORT, CONTROL_PORT and, if it has one, BITBANG_PORT.
start_board() {
    ELF=$FIRMWARE/$1.elf
    shift
    : >board.log
    "$BUILD_DIR/probeprof-sim" --truth truth.json "$@" "$ELF" >board.log 2>&1 &
    BOARD_PID=$!
    started_pids+=("$BOARD_PID")
    wait_for "the board" grep -q '^ready.*control=' board.log
    STLINK_PORT=$(sed -n 's/^ready.*stlink=\([0-9]*\).*/\1/p' board.log)
    CONTROL_PORT=$(sed -n 's/^ready.*control=\([0-9]*\).*/\1/p' board.log)
    BITBANG_PORT=$(sed -n 's/^ready.*bitbang=\([0-9]*\).*/\1/p' board.log)
}

# board COMMAND...: sends a line to the board's control port.
board() {
    local connection reply
    exec {connection}<>"/dev/tcp/127.0.0.1/$CONTROL_PORT"
    echo "$*" >&"$connection"
    read -r -t 20 reply <&"$connection"
    exec {connection}>&-
    [[ $reply == ok ]] || fail "the board answered '$*' with '$reply'"
}

# write_adapter_config dap|hla: writes adapter.cfg, a stock ST-Link script pointed at the board.
write_adapter_config() {
    if [[ $1 == hla ]]; then
        # After 0.12, stlink.cfg is the dap driver and hla has a file of its own.
        echo 'if {[catch {find interface/stlink-hla.cfg} file]} {set file [find interface/stlink.cfg]}'
        printf 'source $file\nhla_stlink_backend tcp %s\n' "$STLINK_PORT"
    else
        printf 'source [find interface/stlink-dap.cfg]\nst-link backend tcp %s\n' "$STLINK_PORT"
    fi >adapter.cfg
}

# write_bitbang_config: the same for the JTAG pins of a board that has a bit-bang port.
write_bitbang_config() {
    printf 'adapter driver remote_bitbang\nremote_bitbang host 127.0.0.1\nremote_bitbang port %s\n' \
        "$BITBANG_PORT" >adapter.cfg
}

# start_openocd [dap|hla [ARGUMENT...]]: attaches OpenOCD, points probeprof at it, and marks the board's truth.
start_openocd() {
    write_adapter_config "${1:-dap}"
    shift || true
    serve_openocd -f target/stm32f1x.cfg "$@"
}

# serve_openocd ARGUMENT...: the same, with the adapter.cfg that is there, and any target.
serve_openocd() {
    serve_unmarked_openocd "$@"
    board mark
}

serve_unmarked_openocd() {
    : >openocd.log
    openocd -c 'tcl_port 0; gdb_port disabled; telnet_port disabled' -f adapter.cfg "$@" >openocd.log 2>&1 &
    adopt_openocd $!
}

# adopt_openocd PID: waits until that OpenOCD serves, and points probeprof at it.
adopt_openocd() {
    OPENOCD_PID=$1
    started_pids+=("$OPENOCD_PID")
    wait_for "OpenOCD" grep -q 'for tcl connections' openocd.log
    TCL_PORT=$(sed -n 's/.*Listening on port \([0-9]*\) for tcl.*/\1/p' openocd.log)
    export PROBEPROF_OPENOCD=127.0.0.1:$TCL_PORT
    tcl version >/dev/null
}

# tcl SCRIPT: runs it in OpenOCD, as another debugger would, and prints the result.
tcl() {
    local connection reply
    exec {connection}<>"/dev/tcp/127.0.0.1/$TCL_PORT"
    printf '%s\032' "$1" >&"$connection"
    IFS= read -r -t 20 -d $'\032' reply <&"$connection" || fail "OpenOCD did not answer '$1'"
    exec {connection}>&-
    echo "$reply"
}

# expect_status STATUS ARGUMENT...: runs probeprof, with its output in the files out and err.
expect_status() {
    local expected=$1 status=0
    shift
    "$PROBEPROF" "$@" >out 2>err </dev/null || status=$?
    ((status == expected)) || fail "probeprof $* ended with $status, not $expected"
}

# profile ARGUMENT...: samples the board's firmware, and leaves the JSON report in the file out.
profile() {
    expect_status 0 --format json "$@" "$ELF"
}

# start_probeprof ARGUMENT...: the same in the background. Sets PROBEPROF_PID.
start_probeprof() {
    "$PROBEPROF" "$@" >out 2>err </dev/null &
    PROBEPROF_PID=$!
    started_pids+=("$PROBEPROF_PID")
}

# finish_probeprof STATUS: waits for it.
finish_probeprof() {
    local status=0
    wait "$PROBEPROF_PID" 2>/dev/null || status=$?
    ((status == $1)) || fail "probeprof ended with $status, not $1"
}

# kill_probeprof_and_its_guardian: as when the computer fails.
kill_probeprof_and_its_guardian() {
    kill -KILL "$(pgrep -P "$PROBEPROF_PID" pp-guardian)" "$PROBEPROF_PID"
    finish_probeprof 137
}

expect_text() {
    grep -Eq -- "$2" "$1" || fail "$1 does not have /$2/"
}

expect_no_text() {
    ! grep -Eq -- "$2" "$1" || fail "$1 has /$2/"
}

# expect_json FILE CONDITION: the jq condition holds. It can use $truth, and has_warning(CODE).
expect_json() {
    [[ -f truth.json ]] || echo '{}' >truth.json
    jq -e --slurpfile truths truth.json \
        "\$truths[0] as \$truth | def has_warning(code): any(.warnings[]?; .code == code); $2" "$1" >/dev/null ||
        fail "not true of $1: $2"$'\n'"$(jq -c 'del(.pcs, .functions, .while_sampling.functions)' "$1")"
}

truth_holds() {
    board truth
    jq -e "$1" truth.json >/dev/null
}

wait_for_swo() {
    wait_for "SWO samples" truth_holds '.swo.samples_due > 3000'
}

# The first promise: no halt, no reset, no stray write, and nothing left changed.
expect_target_left_alone() {
    board truth
    expect_json truth.json ".halts == ${1:-0} and .resets == ${2:-0} and .stray_writes == [] and .hazards == []
        and .left_changed == []"
}

# expect_true_shares FILE POINTS [PART]: each function's share, and sleep's, is that near the board's own count.
expect_true_shares() {
    local worst
    board truth
    worst=$(jq -r --slurpfile truths truth.json "(\$truths[0] | ${3:-.}) as \$truth"'
        | [(.functions[] | {name, share}), {name: "sleep", share: .sleep.share},
           ($truth.functions[] | {name, share: -.share}), {name: "sleep", share: -$truth.sleep_share}]
        | group_by(.name) | map({name: .[0].name, points: (map(.share) | add * 100 | fabs)})
        | max_by(.points) | "\(.points) \(.name)"' "$1")
    echo "largest error, in points: $worst"
    awk -v limit="$2" '{ exit !($1 <= limit) }' <<<"$worst" || fail "a share is off by more than $2 points: $worst"
}
