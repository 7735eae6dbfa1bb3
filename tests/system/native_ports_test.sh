#!/usr/bin/env bash
# The native drivers on other debug ports than the STM32F103's: dormant, multidrop, ADIv6, 64-bit, and JTAG.
# shellcheck source=native.sh
source "$(dirname "$0")/native.sh"

CPUID=0xE000ED00
SIO_CORE_NUMBER=0xD0000000

# expect_results PATTERN STEP...: what probe_user prints, with a semicolon after each line.
expect_results() {
    on_usb "$BUILD_DIR/tests/probe/probe_user" "${@:2}" | tr '\n' ';' >out
    expect_text out "^$1\$"
}

# expect_polling KIND CHIP CPU [BOARD OPTION...]
expect_polling() {
    echo "$*"
    start_usb_board "$1" "$2" --chip "$2" "${@:4}"
    profile --duration 0.5s --method pcsr
    expect_true_shares out "$(jq '5 + 150 / (.samples.total | sqrt)' out)"
    expect_json out "(.cpu | startswith(\"$3 \")) and .samples.total > 300 and .samples.unknown == 0 and .gap_s == 0"
    expect_target_left_alone 0 0
}

raw_swd_kinds() {
    echo cmsis-dap-noswo jlink-hs
    [[ ${PP_FULL_TESTS:-} != 1 ]] || echo cmsis-dap-v1
}

test_multidrop() {
    local kind
    for kind in $(raw_swd_kinds); do
        expect_polling "$kind" rp2040 Cortex-M0+ --fault swd-wait=7 --fault swd-parity=500
        expect_results '00000000;00000001;[^;]*rescue port[^;]*;[^;]*silent[^;]*;00000001;00000000;' open \
            read $SIO_CORE_NUMBER select 0x11002927 0 0 read $SIO_CORE_NUMBER \
            select 0xF1002927 0 0 select 0x21002927 0 0 read $SIO_CORE_NUMBER \
            select 0x01002927 0 0 read $SIO_CORE_NUMBER
        expect_results '00000001;' open-on 0x11002927 0 0 read $SIO_CORE_NUMBER
        expect_target_left_alone 0 0
        remove_board
    done
}

test_adiv6() {
    local kind
    for kind in $(raw_swd_kinds); do
        expect_polling "$kind" rp2350 Cortex-M33 --fault swd-wait=7 --fault swd-parity=500
        expect_results '00000000;00000001;[^;]*no memory access port 0x1;00000001;' open \
            read $SIO_CORE_NUMBER select 0 0x4000 0 read $SIO_CORE_NUMBER select 0 1 0 read $SIO_CORE_NUMBER
        expect_target_left_alone 0 0
        remove_board
    done
}

test_an_stlink_cannot_wake_a_dormant_port() {
    start_usb_board stlink-v3 rp2040 --chip rp2040
    expect_failure 'silent on SWD.*ST-Link cannot reach an RP2040' ''
}

test_several_access_ports() {
    local kind
    for kind in $(kinds stlink-v3); do
        expect_polling "$kind" stm32h743 Cortex-M7
        expect_results '[0-9a-f]{5}450;[^;]*refused an access at 0xe000ed00;411fc27.;' open \
            select 0 2 0 read 0xE00E1000 read $CPUID select 0 0 0 read $CPUID
        remove_board
    done
}

test_a_locked_nrf52_is_not_erased() {
    local kind
    for kind in $(kinds jlink-hs); do
        start_usb_board "$kind" nrf52840 --chip nrf52840 --fault locked
        expect_failure 'locked.*APPROTECT' 'never unlocks'
        expect_target_left_alone 0 0
        remove_board
    done
}

test_a_named_port_with_large_addresses() {
    local kind
    for kind in jlink-hs cmsis-dap-fs stlink-v3; do
        echo "$kind"
        start_usb_board "$kind" am275x --chip am275x --fault swd-wait=7
        expect_results '[0-9]+ Hz;42800100;0bbfe02f;42800100;[^;]*only 32-bit addresses;42800100;' \
            open-on 0 2 7 tune 0 read 0x34008000 select 0 2 0 read 0x43000014 \
            select 0 1 0 read 0x94008000 select 0 1 7 read 0x94008000
        expect_target_left_alone 0 0
        expect_json truth.json '.bus_faults == 0'
        remove_board
    done
}

test_raw_jtag() {
    local kind
    for kind in jlink-fs cmsis-dap-fs cmsis-dap-hs cmsis-dap-v1; do
        start_usb_board "$kind" steady-8
        expect_results '2 TAPs;' open-jtag bypass 100003
        expect_target_left_alone 0 0
        remove_board
    done
    for kind in cmsis-dap-noswo stlink-v3; do
        start_usb_board "$kind" steady-8
        expect_results '.* has no (raw )?JTAG;' open-jtag
        remove_board
    done
}

test_a_jlink_that_was_left_holding_the_taps_in_reset() {
    start_usb_board jlink-hs steady-8 --fault leftover-state
    expect_results '2 TAPs;' open-jtag bypass 1003
}

# An SWD sequence can reset such a chip, and the board notes any as a hazard.
test_opening_for_jtag_sends_no_swd() {
    local kind
    for kind in jlink-hs cmsis-dap-fs; do
        start_usb_board "$kind" e200-steady --chip mpc5674f
        expect_results '1 TAPs;' open-jtag bypass 1003
        truth_holds '.hazards == [] and .resets == 0' || fail "$(jq -c .hazards truth.json)"
        remove_board
    done
}

run_test "$@"
