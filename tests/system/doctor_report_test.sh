#!/usr/bin/env bash
# probeprof doctor --report: the results and the probe's traffic, and none of the firmware.
# shellcheck source=native.sh
source "$(dirname "$0")/native.sh"
# shellcheck source=gdb.sh
source "$(dirname "$0")/gdb.sh"
# shellcheck source=e200.sh
source "$(dirname "$0")/e200.sh"

find_image() {
    "$BUILD_DIR/tests/system/find_image" image.bin "$1"
}

expect_no_firmware() {
    "${1:-arm-none-eabi}-objcopy" -O binary -j .text -j .rodata -j .data "$ELF" image.bin
    find_image report.txt >found || fail "the report holds the firmware: $(head -n 5 found)"
}

# report_has PATTERN [OPTION...]: the doctor compared the flash, and its report has such a line of traffic.
report_has() {
    expect_status 0 doctor --report report.txt "${@:2}" "$ELF"
    expect_text report.txt "^ *[0-9.]+ $1"
    expect_text report.txt 'read 64: @0800[0-9a-f]{4}$'
    expect_text report.txt 'read 1: @e000ed00 411fc231$'
    expect_text report.txt '^ok +ELF .*match the target'
    expect_no_firmware
}

test_the_search_finds_each_encoding() {
    arm-none-eabi-objcopy -O binary "$FIRMWARE/demo.elf" image.bin
    local byte carry=0 file status
    od -An -v -tx4 image.bin >words
    sed 's/ / 0x/g' words >tcl-words
    od -An -v -tu4 image.bin >decimal-words
    od -An -v -tx1 image.bin | sed 's/ / 0x/g' >tcl-bytes
    od -An -v -tu1 image.bin >decimal-bytes
    od -An -v -tx1 image.bin | tr -d ' ' >packets
    for byte in $(od -An -v -tu1 -N 2048 image.bin); do
        printf '%02x' $(((byte << 3 | carry) & 255))
        carry=$((byte >> 5))
    done >shifted-bits
    for file in words tcl-words decimal-words tcl-bytes decimal-bytes packets shifted-bits image.bin; do
        status=0
        find_image "$file" >found || status=$?
        ((status == 1)) || fail "the search of $file ended with $status"
    done
}

test_through_openocd() {
    start_board demo
    write_adapter_config dap
    report_has 'tcl > .*read_memory 0x800' -f adapter.cfg -f target/stm32f1x.cfg
    expect_text report.txt '^Version: +[0-9]'
    expect_text report.txt '^Libraries: libusb [0-9.]+, libjaylink [0-9.]+, hidapi [0-9.]+$'
    expect_text report.txt 'openocd: Open On-Chip Debugger [0-9]'
    expect_text report.txt 'tcl < 0 running 0x411fc231$'
    [[ $(sed '1,/^Results/d' report.txt | grep -E '^(ok|warn|-) ') == "$(grep -E '^(ok|warn|-) ' out)" ]] ||
        fail "the report's results are not those that were printed"
}

test_through_a_j_link() {
    start_usb_board jlink-hs demo
    report_has 'jaylink_swd_io < [0-9a-f]+$'
    expect_text report.txt 'swd: OK, .* rDP0=1ba01477'
    expect_target_left_alone
}

test_through_the_other_usb_probes() {
    only_in_full_runs
    local kind
    for kind in cmsis-dap-hs cmsis-dap-v1 stlink-v2-1 stlink-v3; do
        start_usb_board "$kind" demo --fault swd-parity=997
        report_has '(dap|usb) < [0-9a-f]{4}'
        expect_target_left_alone
        remove_board
    done
}

test_through_a_gdb_server_and_the_hla_driver() {
    only_in_full_runs
    start_board demo
    start_gdb_server
    report_has 'gdb > \$m800' --probe "gdb:localhost:$GDB_PORT" --allow-halt
    expect_core_running
    stop_process "$OPENOCD_PID"
    start_openocd hla
    report_has 'tcl > .*read_memory 0x800'
}

# ITM puts the header 01 before each letter of "line".
test_the_text_in_swo_is_left_out() {
    only_in_full_runs
    local way
    for way in jlink-hs cmsis-dap-fs stlink-v2-1 openocd; do
        if [[ $way == openocd ]]; then start_board printer && start_openocd; else start_usb_board "$way" printer; fi
        expect_status 0 doctor --report report.txt --itm-port 0
        expect_text report.txt 'SWO: [0-9]+ bytes'
        truth_holds '.itm_bytes_written > 100' || fail "the firmware printed nothing"
        expect_no_text report.txt '016c0169016e|line [0-9]{6}|l\\x01i'
        remove_board
    done
}

# To finish what a killed run began, the doctor would stop the core, and its next instruction would pass by.
test_an_e200_is_not_stopped_even_with_leave() {
    start_e200 e200-steady
    start_probeprof stat --allow-halt --duration 2m "${ON_E200[@]}"
    wait_for "the first stop" truth_holds '.halts > 0 and (.halted | not)'
    kill_probeprof_and_its_guardian
    board mark
    "$PROBEPROF" doctor --report report.txt --allow-halt "${ON_E200[@]}" >out 2>err || true
    expect_text report.txt 'jtag tdo < [0-9a-f]+'
    expect_text report.txt 'with --allow-halt|add --allow-halt'
    truth_holds '.halts == 0 and .injected == 0' || fail "the core was stopped"
    expect_no_firmware powerpc-linux-gnu
}

test_is_written_when_the_probe_fails() {
    expect_status 1 doctor --report report.txt --probe openocd
    expect_text report.txt '^FAIL +probe +no OpenOCD'
    start_usb_board cmsis-dap-fs demo --fault usb-garbage-reply
    expect_status 1 doctor --report report.txt
    expect_text report.txt 'dap > 00'
    expect_text report.txt '^Cause: .*(malformed|refuses)'
    expect_status 2 doctor --report report.txt --target stm32f013x
    expect_text report.txt '^Cause: .*stm32f013x'
}

test_is_written_when_the_run_is_ended() {
    start_usb_board stlink-v2-1 demo
    start_probeprof doctor --report report.txt "$ELF"
    wait_for "traffic" grep -qs 'step: ok  *chip' report.txt
    kill -INT "$PROBEPROF_PID"
    finish_probeprof 0
    expect_text report.txt '^Results of a run that was interrupted'
    expect_target_left_alone
    start_probeprof doctor --report killed.txt "$ELF"
    wait_for "traffic" grep -qs 'step: ok  *chip' killed.txt
    kill -KILL "$PROBEPROF_PID"
    finish_probeprof 137
    expect_text killed.txt 'usb > f2'
}

test_bad_requests_touch_nothing() {
    cp "$FIRMWARE/demo.elf" app.elf
    expect_status 2 doctor --report app.elf
    expect_text err 'would overwrite the ELF'
    cmp app.elf "$FIRMWARE/demo.elf"
    expect_status 2 doctor --report report.txt --method halt --allow-halt
    expect_status 1 doctor --report missing/report.txt
    expect_text err 'cannot write missing/report.txt'
    expect_status 1 doctor --report /dev/full
    expect_text err 'No space left'
    [[ ! -e report.txt && ! -s out ]] || fail "the doctor ran"
}

run_test "$@"
