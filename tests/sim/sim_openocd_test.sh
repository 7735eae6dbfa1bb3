#!/bin/bash
# Unmodified OpenOCD, with its stock scripts, accepts each of the board's USB probes.
# shellcheck source=tests/system/lib.sh
source "$(dirname "$0")/../system/lib.sh"
# shellcheck source=tests/system/usb.sh
source "$(dirname "$0")/../system/usb.sh"

expect_tcl() {
    local reply
    reply=$(tcl "$1")
    [[ $reply == "$2" ]] || fail "OpenOCD answered '$1' with '$reply', not '$2'"
}

expect_memory_access() {
    expect_tcl 'read_memory 0xE0042000 32 1' 0x20036410
    tcl 'write_memory 0x20003000 32 [lrepeat 700 0x11223344]; write_memory 0x20003001 8 0xab' >/dev/null
    expect_tcl 'lindex [read_memory 0x20003000 32 700] end' 0x11223344
    expect_tcl 'read_memory 0x20003000 16 2' '0xab44 0x1122'
    expect_tcl 'catch {read_memory 0x30000000 32 1}' 1
    expect_tcl 'read_memory 0x08000000 32 1' 0x20005000
}

file_has_bytes() {
    (($(stat -c %s "$1") >= $2))
}

# The firmware prints numbered lines on ITM port 0, a byte to a packet.
expect_printed_lines() {
    wait_for "SWO bytes" file_has_bytes "$1" 400
    tr -d '\000\001\200' <"$1" >text
    expect_text text '^line [0-9]{6}$'
}

accepts() {
    start_usb_board "$1" printer
    start_usb_openocd "$1" stm32f1x
    expect_memory_access
    if [[ $1 != cmsis-dap-noswo ]]; then
        tcl 'stm32f1x.tpiu configure -protocol uart -traceclk 72000000 -pin-freq 2000000 -output swo.bin
            stm32f1x.tpiu enable' >/dev/null
        expect_printed_lines swo.bin
    fi
    truth_holds '.halts == 0 and .resets == 0 and .hazards == []' || fail "$(jq -c .hazards truth.json)"
}

test_openocd_accepts_cmsis_dap_fs() {
    accepts cmsis-dap-fs
}

test_openocd_accepts_cmsis_dap_hs() {
    accepts cmsis-dap-hs
}

test_openocd_accepts_cmsis_dap_noswo() {
    accepts cmsis-dap-noswo
}

test_openocd_accepts_cmsis_dap_v1() {
    accepts cmsis-dap-v1
}

test_openocd_accepts_jlink_fs() {
    accepts jlink-fs
}

test_openocd_accepts_jlink_hs() {
    accepts jlink-hs
}

test_openocd_accepts_stlink_v2() {
    accepts stlink-v2
}

test_openocd_accepts_stlink_v2_1() {
    accepts stlink-v2-1
}

test_openocd_accepts_stlink_v3() {
    accepts stlink-v3
}

# run_openocd KIND COMMANDS: runs them and ends, with the log in the file out.
run_openocd() {
    on_usb openocd -c 'tcl_port disabled; gdb_port disabled; telnet_port disabled' -f "$(openocd_interface "$1")" \
        -c "$2; shutdown" >out 2>&1
}

scans_jtag() {
    start_usb_board "$1" steady-8
    # shellcheck disable=SC2016
    run_openocd "$1" 'transport select jtag; adapter speed 1000
        jtag newtap chip cpu -irlen 4 -expected-id 0x3ba00477; jtag newtap chip bs -irlen 5; init
        irscan chip.bs 1; echo "id [drscan chip.bs 32 0]"; irscan chip.cpu 15; echo "bypass [drscan chip.cpu 8 0xa5]"'
    expect_text out 'chip.cpu tap/device found: 0x3ba00477'
    expect_text out '^id 16410041'
    expect_text out '^bypass 94'
    expect_no_text out '^Error'
}

test_jtag_through_cmsis_dap_finds_both_taps() {
    scans_jtag cmsis-dap-fs
}

test_jtag_through_jlink_finds_both_taps() {
    scans_jtag jlink-hs
}

run_test "$@"
