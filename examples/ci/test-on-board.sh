#!/usr/bin/env bash
# Run by `probeprof record -- ./test-on-board.sh`: flashes the board through the OpenOCD that probeprof uses.
set -euo pipefail

# Runs a Tcl command in OpenOCD, and fails if it does.
in_openocd() {
    local connection status
    exec {connection}<>"/dev/tcp/$PROBEPROF_HOST/$PROBEPROF_TCL_PORT"
    printf 'catch {%s}\032' "$1" >&"$connection"
    IFS= read -r -d $'\032' status <&"$connection"
    exec {connection}>&-
    [[ $status == 0 ]] || { echo "OpenOCD failed at: $1" >&2 && return 1; }
}

in_openocd 'program app.elf verify reset'
# The tests that load the firmware go here.
sleep "${TEST_SECONDS:-10}"
