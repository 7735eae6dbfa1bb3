#!/bin/bash
# The screens of call stacks and of branches.
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"
# shellcheck source=../system/usb.sh
source "$(dirname "$0")/../system/usb.sh"

test_shows_callers_and_branches() {
    start_usb_board cmsis-dap-hs samd21 --chip samd21
    board clock 500000
    open_view --stacks --allow-halt --halt-budget 20% --mtb-buffer mtb_buffer "$ELF"
    press S
    see 'Function, in [0-9,]{2,} stacks'
    see '100.0%.* main'
    see 'Callers: 0 +Callees: [1-9]'
    press Enter
    see 'Callers: [1-9]'
    see 'Branches'
    press B
    see 'conditional +[a-z_]+:[0-9]+ [0-9a-f]{8}'
    press f
    see 'call +parse:'
    see_no 'conditional'
    quit_view
}

run_test "$@"
