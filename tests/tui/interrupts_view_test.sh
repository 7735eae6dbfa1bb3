#!/usr/bin/env bash
# The screens of interrupts and of ITM text.
# shellcheck source=tests/tui/lib.sh
source "$(dirname "$0")/lib.sh"

test_interrupts_and_text_are_shown_live() {
    start_board nested
    start_openocd dap
    open_view --exceptions --method swo "$ELF"
    see 'e IRQs'
    press e
    see 'Share +Count +Per s +Longest +Depth +Inexact +Handler'
    see 'period +[0-9]+ +3[56][0-9]{4} '
    cat out
    press Enter
    see 'in (SysTick|PendSV|SVCall|IRQ [0-9]+), '
    see 'o Output'
    press o
    see '^ line [0-9]{6}'
    cat out
    resize 20 5
    press e Down m o Up
    resize 80 24
    see 'ITM port 0'
    quit_view
}

run_test "$@"
