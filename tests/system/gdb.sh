# shellcheck shell=bash
# OpenOCD's GDB port. Source this after lib.sh.

# start_gdb_server [ARGUMENT...]: as start_openocd, and sets GDB_PORT.
# shellcheck disable=SC2034
start_gdb_server() {
    start_openocd dap -c 'gdb_port 0' "$@"
    wait_for "the GDB port" grep -q 'for gdb connections' openocd.log
    GDB_PORT=$(sed -n 's/.*Listening on port \([0-9]*\) for gdb.*/\1/p' openocd.log)
}

core_is() {
    [[ $(tcl 'stm32f1x.cpu arp_poll; stm32f1x.cpu curstate') == "$1" ]]
}

expect_core_running() {
    core_is running || fail "the core was left halted"
}
