#!/bin/bash
# Unmodified OpenOCD reaches the virtual e200, by remote_bitbang and through the USB probes.
# shellcheck source=tests/system/lib.sh
source "$(dirname "$0")/../../system/lib.sh"
# shellcheck source=tests/system/usb.sh
source "$(dirname "$0")/../../system/usb.sh"

TAP='transport select jtag; adapter speed 1000; jtag newtap e200 tap -irlen 10 -ircapture 1 -irmask 3
    tcl_port disabled; gdb_port disabled; telnet_port disabled; init'
COUNT_SCRIPT=$(realpath "$(dirname "$0")/count.tcl")

by_bitbang() {
    openocd -c "adapter driver remote_bitbang; remote_bitbang host 127.0.0.1; remote_bitbang port $BITBANG_PORT" \
        -c "$TAP" -c "$1" -c shutdown >openocd.log 2>&1
}

test_openocd_reads_the_ids_and_the_pc_fifo() {
    start_board e200-steady --chip mpc5674f
    # shellcheck disable=SC2016
    by_bitbang 'sleep 20; irscan e200.tap 0x220; irscan e200.tap 0x202; echo "once [drscan e200.tap 32 0]"
        irscan e200.tap 0x22D
        for {set i 0} {$i < 8} {incr i} {echo "fifo [drscan e200.tap 32 0]"}
        irscan e200.tap 0x011; drscan e200.tap 1 0 -endstate DRPAUSE; pathmove DRPAUSE DREXIT2 DRUPDATE RUN/IDLE
        irscan e200.tap 0x020; echo "again [drscan e200.tap 32 0]"'
    expect_text openocd.log 'tap/device found: 0x0827401d'
    expect_text openocd.log '^once 07c2601d$'
    expect_text openocd.log '^again 0827401d$'
    sed -n 's/^fifo /0x/p' openocd.log | xargs powerpc-linux-gnu-addr2line -f -e "$ELF" >places
    [[ $(grep -c '^[a-z_0-9]*$' places) == 8 ]] || fail "the FIFO's entries are not all in functions: $(cat places)"
    truth_holds '.hazards == [] and .halts == 0 and .fifo_samples == 1' || fail "$(jq -c .hazards truth.json)"
}

expect_counted() {
    expect_text openocd.log '^ds 80000000$'
    expect_text openocd.log '^count [1-9][0-9]*$'
    truth_holds ".hazards == [] and .halts == 2 and (.halted | not) and .self_checks.failed == 0
        and .counted.instructions == $(sed -n 's/^count //p' openocd.log)" ||
        fail "$(jq -c '{hazards, halts, counted}' truth.json) $(cat openocd.log)"
}

test_openocd_counts_on_vle_firmware() {
    start_board e200-vle --chip mpc5674f
    by_bitbang "set reselects 0; source {$COUNT_SCRIPT}"
    expect_counted
}

counts_by_usb() {
    start_usb_board "$1" e200-vle --chip mpc5674f
    on_usb openocd -f "$(openocd_interface "$1")" -c "$TAP" \
        -c "set reselects 1; source {$COUNT_SCRIPT}; shutdown" >openocd.log 2>&1
    expect_counted
}

test_whole_stops_pass_through_cmsis_dap() {
    counts_by_usb cmsis-dap-hs
}

test_whole_stops_pass_through_jlink() {
    counts_by_usb jlink-hs
}

# These drivers end every scan through Pause-DR, so the resume that follows one reaches the JTAG controller.
loses_once() {
    start_usb_board "$1" e200-steady --chip mpc5674f
    on_usb openocd -f "$(openocd_interface "$1")" -c "$TAP" \
        -c 'irscan e200.tap 0x220; irscan e200.tap 0x202; echo "once [drscan e200.tap 32 0]"' \
        -c 'irscan e200.tap 0x190; shutdown' >openocd.log 2>&1
    expect_text openocd.log 'tap/device found: 0x0827401d'
    expect_text openocd.log '^once 07c2601d$'
    truth_holds '.hazards == ["JTAGC decoded CLAMP"] and .resets == 1' || fail "$(jq -c .hazards truth.json)"
}

test_openocd_loses_once_on_cmsis_dap() {
    loses_once cmsis-dap-hs
}

test_openocd_loses_once_on_jlink() {
    loses_once jlink-hs
}

test_spinning_is_counted() {
    start_board e200-demo --chip mpc5676r
    board spin 5000000000
    truth_holds '.cores | length == 2 and all(.events.instructions > 5e9 and .spin_cycles == 5e9)' ||
        fail "$(jq -c '.cores[].spin_cycles' truth.json)"
}

test_arm_firmware_is_refused() {
    ! "$BUILD_DIR/probeprof-sim" --chip mpc5674f "$FIRMWARE/demo.elf" 2>err || fail "the board took it"
    expect_text err 'not an ELF file for a big-endian PowerPC'
}

test_mixed_encodings_are_refused() {
    printf '.section .text,"axv"\n.global _start\n_start: se_b _start\n.section .other,"ax"\n.long 0x60000000\n' |
        powerpc-linux-gnu-as -mvle -o mixed.o
    powerpc-linux-gnu-ld -Ttext=0x1000 --section-start=.other=0x18000 mixed.o -o mixed.elf
    ! "$BUILD_DIR/probeprof-sim" --chip mpc5674f mixed.elf 2>err || fail "the board took it"
    expect_text err 'mixes VLE and Book E'
}

run_test "$@"
