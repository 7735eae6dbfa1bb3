#!/usr/bin/env bash
# Several cores in the live view.
# shellcheck source=tests/tui/lib.sh
source "$(dirname "$0")/lib.sh"
# shellcheck source=tests/system/usb.sh
source "$(dirname "$0")/../system/usb.sh"

test_cores_stand_side_by_side() {
    start_usb_board cmsis-dap-hs rp2040 --chip rp2040
    open_terminal "$PROBEPROF" --core all "$ELF"
    see '>Core 0 .* Core 1 '
    see '^▸.*decode_frame .* render_audio'
    press Tab
    see 'decode_frame +▸.*render_audio'
    press Enter
    see 'render_audio +portable.c'
    quit_view
    expect_target_left_alone
}

run_test "$@"
