# shellcheck shell=bash
# The virtual AM275x behind OpenOCD, with the shipped target file. Source this after lib.sh.

# start_am275x [OPTION...]: starts the board, and writes adapter.cfg, which reaches its JTAG pins.
start_am275x() {
    start_board am275x --chip am275x "$@"
    write_bitbang_config
}

# attach_am275x [OPTION...]: the same, with an OpenOCD that probeprof finds.
attach_am275x() {
    start_am275x "$@"
    serve_openocd -f "$SOURCE_DIR/configs/openocd/am275x.cfg"
}
