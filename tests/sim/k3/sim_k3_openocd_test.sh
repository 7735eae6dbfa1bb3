#!/bin/bash
# Unmodified OpenOCD reaches the virtual AM275x's counters, on each wire.
# shellcheck source=tests/system/lib.sh
source "$(dirname "$0")/../../system/lib.sh"
# shellcheck source=tests/system/usb.sh
source "$(dirname "$0")/../../system/usb.sh"

# run_openocd ARGUMENT...: attaches with the adapter in adapter.cfg, and ends. The log is in the file out.
run_openocd() {
    on_usb openocd -c 'tcl_port disabled; gdb_port disabled; telnet_port disabled' -f adapter.cfg \
        -f target/swj-dp.tcl -c 'swj_newdap k3 cpu -irlen 4 -expected-id 0x0bbfe02f
            dap create k3.dap -chain-position k3.cpu
            target create k3.apb mem_ap -dap k3.dap -ap-num 1
            target create k3.axi mem_ap -dap k3.dap -ap-num 2
            init' "$@" -c shutdown >out 2>&1 || fail "OpenOCD failed"
    board truth
}

# Counts on DSP 0 by route A and on DSP 1 by route B, and cleans up.
expect_true_counts() {
    local phase
    phase=$(arm-none-eabi-nm "$ELF" | sed -n 's/ . workload_phase$//p')
    cat >count.cfg <<'END'
proc count {port at} {
    foreach {offset value} {0xA80 0x40000000 0xA80 0x80000000 0xA00 0x10001} {
        $port write_memory [expr {$at + $offset}] 32 $value
    }
    sleep 20
    foreach offset {0xA00 0xA80} {$port write_memory [expr {$at + $offset}] 32 0}
    expr {[$port read_memory [expr {$at + 0xB80}] 32 1] + 0}
}
echo "refused [catch {k3.apb read_memory 0x90000000 32 1}]"
echo "counts [count k3.apb 0x94008004] [count k3.axi 0x738008050]"
END
    board phase 2
    run_openocd -f count.cfg -c "echo \"phase [k3.axi read_memory 0x$phase 32 1]\""
    expect_text out '^refused 1$'
    expect_text out '^phase 0x2$'
    expect_text out "^counts $(jq -r '.ctset | "\(.dsp0.counts[0].count) \(.dsp1.counts[0].count)"' truth.json)$"
    expect_json truth.json '.ctset.dsp1.counts[0] | .counter == 20 and .count > 0 and .by_phase[2] == .count'
    expect_json truth.json '.hazards == [] and .stray_writes == [] and .route_a_accesses == 6
        and .route_b_accesses == 6 and all(.left_changed[]; .register == "DP_CTRL_STAT")'
}

start_bitbang_board() {
    start_board am275x --chip am275x "$@"
    write_bitbang_config
}

counts_through_usb() {
    start_usb_board "$1" am275x --chip am275x
    echo "source [find $(openocd_interface "$1")]; transport select $2; adapter speed 4000" >adapter.cfg
    expect_true_counts
}

test_remote_bitbang() {
    start_bitbang_board
    expect_true_counts
    expect_text out 'tap/device found: 0x0bbfe02f'
}

test_reads_are_replayed_after_a_wait() {
    start_bitbang_board --fault swd-wait=7
    run_openocd -c 'foreach i [lrepeat 10 0] {
        echo "[k3.apb read_memory 0x94008800 32 1] [k3.axi read_memory 0x73C022800 32 1]"}'
    expect_text out 'stalled \(WAIT\)'
    (($(grep -c '^0x1804408 0x800208$' out) == 10)) || fail "a read was lost"
}

test_the_reset_line_is_a_hazard() {
    start_bitbang_board
    echo 'reset_config trst_and_srst' >>adapter.cfg
    run_openocd -c 'k3.apb write_memory 0x9C022A80 32 0x40000000; adapter assert srst; adapter deassert srst
        echo "owner [k3.apb read_memory 0x9C022A80 32 1]"'
    expect_text out '^owner 0x0$'
    expect_json truth.json '.resets == 1 and .hazards == ["probe told to reset the chip"]'
}

test_cmsis_dap_by_swd() {
    counts_through_usb cmsis-dap-hs swd
}

test_cmsis_dap_by_jtag() {
    counts_through_usb cmsis-dap-hs jtag
}

test_jlink_by_swd() {
    counts_through_usb jlink-hs swd
}

test_jlink_by_jtag() {
    counts_through_usb jlink-hs jtag
}

test_stlink_by_swd() {
    counts_through_usb stlink-v3 dapdirect_swd
}

expect_refusal() {
    local reason=$1
    shift
    ! "$BUILD_DIR/probeprof-sim" --chip am275x "$@" 2>err || fail "the board took $*"
    expect_text err "$reason"
}

test_what_the_chip_lacks_is_refused() {
    expect_refusal 'am275x has no fault no-nrz' --fault no-nrz
    expect_refusal 'dsp0-off takes no value' --fault dsp0-off=1
    expect_refusal 'neither tapes nor SWO' --swo-tcp
    expect_refusal 'give am275x.elf' "$FIRMWARE/demo.elf"
    start_board am275x --chip am275x
    ! (board phase 3) 2>err || fail "the board took phase 3"
    expect_text err 'phase needs 0, 1, 2 or auto'
}

run_test "$@"
