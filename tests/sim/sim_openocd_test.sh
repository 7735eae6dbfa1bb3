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

# accepts_chip CHIP TARGET [ARGUMENT...]: the firmware has the chip's name.
accepts_chip() {
    start_usb_board cmsis-dap-hs "$1" --chip "$1"
    start_usb_openocd cmsis-dap-hs "${@:2}"
    expect_no_text openocd.log '^Error|UNEXPECTED'
}

# expect_core_runs TARGET CORE FUNCTION: OpenOCD stops and resumes that core, and no other.
expect_core_runs() {
    board mark
    tcl "targets $1; halt" >/dev/null
    expect_tcl "$1 curstate" halted
    tcl resume >/dev/null
    wait_for "$3 to run" truth_holds ".cores[$2].functions[0].name == \"$3\""
    truth_holds ".halts == 1 and .cores[$2].halts == 1 and .hazards == []" || fail "$(jq -c .hazards truth.json)"
}

# expect_samples TPIU TRACE_HZ: PC samples arrive by SWO.
expect_samples() {
    tcl "$1 configure -protocol uart -traceclk $2 -pin-freq 2000000 -output swo.bin; $1 enable
        mww 0xE0000FB0 0xC5ACCE55; mww 0xE0001FB0 0xC5ACCE55; mww 0xE0000E80 0x1000D
        mww 0xE0001000 0x21F; mww 0xE0001000 0x121F" >/dev/null
    wait_for "SWO bytes" file_has_bytes swo.bin 2000
    (($(tr -dc '\027' <swo.bin | wc -c) > 200)) || fail "the SWO bytes are not PC samples"
}

test_openocd_accepts_rp2040() {
    accepts_chip rp2040 rp2040
    expect_text openocd.log 'DPIDR 0x0bc12477, DLPIDR 0x10000001'
    expect_text openocd.log 'core1. Cortex-M0\+ r0p1'
    expect_core_runs rp2040.core0 0 decode_frame
    expect_core_runs rp2040.core1 1 render_audio
}

test_openocd_accepts_nrf52840() {
    accepts_chip nrf52840 nrf52 -c 'tpiu create nrf52.tpiu -dap nrf52.dap -ap-num 0'
    tcl 'flash probe 0; mww 0x4000055C 0x10001; mww 0x50000A00 0x301' >/dev/null
    expect_text openocd.log 'nRF52840-.*1024kB Flash, 256kB RAM'
    expect_samples nrf52.tpiu 16000000
    expect_core_runs nrf52.cpu 0 decode_frame
}

test_openocd_finds_the_nrf52840_locked_and_its_recovery_is_a_hazard() {
    start_usb_board cmsis-dap-hs nrf52840 --chip nrf52840 --fault locked
    start_usb_openocd cmsis-dap-hs nrf52
    expect_text openocd.log 'AP lock engaged'
    tcl nrf52_recover >/dev/null
    truth_holds '.hazards[0] == "chip told to erase itself"' || fail "$(jq -c .hazards truth.json)"
}

test_openocd_accepts_stm32h743() {
    accepts_chip stm32h743 stm32h7x
    expect_text openocd.log 'Cortex-M7 r1p1'
    tcl 'stm32h7x.dap info 2' >out
    expect_text out 'Part is 0x914'
    expect_samples stm32h7x.swo 96000000
    expect_core_runs stm32h7x.cpu0 0 decode_frame
}

# OpenOCD 0.12 has no script for these two.
test_openocd_accepts_rp2350() {
    mkdir target
    echo 'swd newdap rp cpu -expected-id 0x4c013477; dap create rp.dap -chain-position rp.cpu -adiv6
        target create rp.core0 cortex_m -dap rp.dap -ap-num 0x2000
        target create rp.core1 cortex_m -dap rp.dap -ap-num 0x4000; adapter speed 4000' >target/two_m33.cfg
    accepts_chip rp2350 two_m33
    expect_text openocd.log 'core1. Cortex-M33 r1p0'
    tcl 'rp.dap info root' >out
    expect_text out 'AP # 0x4000'
    expect_text out 'Part is 0xd21'
    expect_core_runs rp.core1 1 render_audio
}

test_openocd_accepts_cortex_m55() {
    mkdir target
    echo 'swd newdap m55 cpu -expected-id 0x2ba01477; dap create m55.dap -chain-position m55.cpu; adapter speed 4000
        target create m55.core cortex_m -dap m55.dap; tpiu create m55.tpiu -dap m55.dap -ap-num 0' >target/m55.cfg
    accepts_chip cortex-m55 m55
    expect_text openocd.log 'Cortex-M55 r1p0'
    expect_samples m55.tpiu 32000000
}

run_test "$@"
