# shellcheck shell=bash
# The virtual board as a USB probe. Source this after lib.sh.

# use_usb: from here on $PROBEPROF sees only the probes in $USB_DIR, which at first has none.
use_usb() {
    [[ -z ${USB_DIR:-} ]] || return 0
    USB_DIR=$WORK_DIR/usb
    mkdir -p "$USB_DIR/sys/bus/usb/devices"
    printf '#!/bin/bash\nexport PROBEPROF_USB=on UMOCKDEV_DIR=%q LD_PRELOAD=%q ASAN_OPTIONS=%q\nexec "$@"\n' "$USB_DIR" \
        "$BUILD_DIR/libprobeprof-sim-usb.so:libumockdev-preload.so.0" \
        "${ASAN_OPTIONS:+$ASAN_OPTIONS:}verify_asan_link_order=0" >"$WORK_DIR/on-usb"
    printf '#!/bin/bash\nexec %q %q "$@"\n' "$WORK_DIR/on-usb" "$PROBEPROF" >"$WORK_DIR/probeprof-on-usb"
    chmod +x "$WORK_DIR/on-usb" "$WORK_DIR/probeprof-on-usb"
    PROBEPROF=$WORK_DIR/probeprof-on-usb
}

# on_usb COMMAND...: runs a program that sees those probes. In the background, use "$WORK_DIR/on-usb" instead,
# so that $! is the program itself.
on_usb() {
    use_usb
    "$WORK_DIR/on-usb" "$@"
}

# start_usb_board KIND FIRMWARE [OPTION...]: as start_board, and marks the truth. Each call plugs in one more
# probe; `board` and the truth then belong to the newest. Sets SWO_PORT and SWO_SERIAL if the board has them.
start_usb_board() {
    local kind=$1 firmware=$2
    shift 2
    use_usb
    start_board "$firmware" --usb "$kind" --usb-dir "$USB_DIR" "$@"
    find_swo_outlets
    board mark
}

# shellcheck disable=SC2034
find_swo_outlets() {
    SWO_PORT=$(sed -n 's/^ready.* swo=\([0-9]*\).*/\1/p' board.log)
    SWO_SERIAL=$(sed -n 's/^ready.* serial=\([^ ]*\).*/\1/p' board.log)
}

# openocd_interface KIND: the stock script for that probe.
openocd_interface() {
    case $1 in
    cmsis-dap*) echo interface/cmsis-dap.cfg ;;
    jlink*) echo interface/jlink.cfg ;;
    *) echo interface/stlink-dap.cfg ;;
    esac
}

# start_usb_openocd KIND TARGET [ARGUMENT...]: as start_openocd, through USB and with target/TARGET.cfg.
# Give the J-Link driver no `adapter serial`: one that it cannot find makes it search the network.
start_usb_openocd() {
    local transport=swd
    [[ $1 != stlink* ]] || transport=dapdirect_swd
    : >openocd.log
    "$WORK_DIR/on-usb" openocd -c 'tcl_port 0; gdb_port disabled; telnet_port disabled' \
        -f "$(openocd_interface "$1")" -c "transport select $transport" -f "target/$2.cfg" "${@:3}" \
        >openocd.log 2>&1 &
    adopt_openocd $!
    board mark
}
