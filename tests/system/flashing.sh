# shellcheck shell=bash
# An OpenOCD file for scripts that flash the board. Source this after lib.sh.

# The virtual board has no flash controller, so a stand-in for `program` has the board load the file.
write_flashing_config() {
    write_adapter_config dap
    cat adapter.cfg - >board.cfg <<EOF
source [find target/stm32f1x.cfg]
tcl_port 0; gdb_port 0; telnet_port 0
proc program {file args} {
    init
    reset halt
    exec bash -c {exec 3<>/dev/tcp/127.0.0.1/$CONTROL_PORT; echo load \$0 >&3; read -r _ <&3} [pwd]/\$file
    reset run
}
EOF
}
