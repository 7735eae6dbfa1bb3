#!/usr/bin/env bash
# The native drivers, through the unmodified USB libraries.
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"
# shellcheck source=usb.sh
source "$(dirname "$0")/usb.sh"

# expect_true_profile KIND METHOD [BOARD OPTION...]
expect_true_profile() {
    local kind=$1 method=$2 options=()
    shift 2
    [[ $method == swo ]] || options=(--method "$method")
    start_usb_board "$kind" steady-72 "$@"
    profile --duration 2s "${options[@]}"
    expect_json out ".method == \"$method\" and .target == \"stm32f1\" and .samples.total > 4000"
    expect_true_shares out 3
    expect_target_left_alone 0 0
}

test_jlink() {
    expect_true_profile jlink-hs swo
}

test_cmsis_dap() {
    expect_true_profile cmsis-dap-fs swo
}

test_stlink() {
    expect_true_profile stlink-v2 swo
}

run_test "$@"
