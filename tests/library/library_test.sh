#!/usr/bin/env bash
# libprobeprof as a program uses it. The cases are in library_user.c; this gives each its board.
# shellcheck source=../system/lib.sh
source "$(dirname "$0")/../system/lib.sh"
# shellcheck source=../system/e200.sh
source "$SOURCE_DIR/tests/system/e200.sh"

HEADER=$SOURCE_DIR/api/probeprof.h

# use PATTERN [CHIP]: runs those cases. Only cmocka may print.
use() {
    ${USB_DIR:+"$WORK_DIR/on-usb"} "$BUILD_DIR/tests/library_user" "$1" "$ELF" "${@:2}" >out 2>err || fail "$(cat out err)"
    expect_text err 'PASSED +\] [1-9]'
    ! grep -v '^\[' out err || fail "the library printed"
}

test_exports_only_what_the_header_declares() {
    grep -Eo '^[a-z].*\bpp_[a-z_]+\(' "$HEADER" | grep -Eo 'pp_[a-z_]+\($' | tr -d '(' | sort >declared
    expect_text declared '^pp_open$'
    nm -D --defined-only "$BUILD_DIR/libprobeprof.so" | awk '$2 != "A" { sub(/@.*/, "", $3); print $3 }' | sort |
        diff declared - || fail "the shared library's symbols differ"
    nm -g --defined-only "$BUILD_DIR/libprobeprof.a" | awk 'NF == 3 { print $3 }' | sort |
        diff declared - || fail "the static library's symbols differ"
    nm -D --undefined-only "$BUILD_DIR/libprobeprof.so" >out
    expect_no_text out ' (stdout|printf|__printf_chk|puts|perror|signal|sigaction|setlocale)@'
}

test_the_header_stands_alone_and_agrees_with_the_core() {
    cc -std=c99 -Wall -Wextra -Wpedantic -Wpadded -Werror -fsyntax-only "$HEADER"
    arm-none-eabi-gcc -x c++ -ffreestanding -Wall -Wextra -Wpedantic -Wpadded -Werror -fsyntax-only "$HEADER"
    local shared='PP_(OK|E_[A-Z_]+) = -?[0-9]+|(message|hint)\[[0-9]+\]'
    diff <(grep -Eo "$shared" "$HEADER") <(grep -Eo "$shared" "$SOURCE_DIR/base/error.h" | grep -v OVER_BUDGET) ||
        fail "the two declarations of pp_error differ"
}

test_life_cycle_growth_and_misuse() {
    start_board steady-8
    start_openocd dap
    use 'any_*'
    expect_target_left_alone
}

# The program's locale writes numbers with a comma, if this computer can make such a one.
test_samples_hotspots_and_exports_agree() {
    local numbers=C
    printf 'LC_NUMERIC\ndecimal_point ","\nthousands_sep ""\ngrouping -1\nEND LC_NUMERIC\n' >comma.def
    localedef -c -i comma.def ./comma >/dev/null 2>&1 || true
    [[ ! -s comma/LC_NUMERIC ]] || numbers=comma
    echo "numbers as in the locale $numbers"
    start_board steady-8
    start_openocd dap
    LC_ALL='' LANG=C LOCPATH=$PWD LC_NUMERIC=$numbers use 'samples_*'
    expect_json run.json ".samples.total == $(cat total)"
    expect_status 0 report run.ppr --format json
    cmp out run.json || fail "the export is not the command line's"
}

test_exceptions_text_variables_and_a_filter() {
    only_in_full_run
    start_board nested
    board clock 4000000 # Data trace is costly to emulate.
    start_openocd dap
    use 'trace_*'
    expect_target_left_alone
}

test_what_cannot_be_captured_fails_the_start() {
    start_usb_board cmsis-dap-hs steady-8 --fault swo-open
    use 'silent_*'
    expect_target_left_alone
}

test_tasks() {
    start_usb_board cmsis-dap-hs names-zephyr
    use 'tasks_*'
}

test_stacks() {
    start_usb_board cmsis-dap-hs calls-8
    board clock 500000
    use 'stacks_*'
}

test_branches() {
    start_usb_board cmsis-dap-hs samd21 --chip samd21
    board clock 500000
    use 'branches_*'
}

test_one_core_after_another() {
    start_usb_board cmsis-dap-hs rp2040 --chip rp2040
    use 'cores_*'
    expect_target_left_alone
}

test_groups_on_an_e200() {
    only_in_full_run
    start_e200 e200-demo
    use 'groups_*' mpc5674f
    expect_given_back
    local event counted
    while read -r event counted; do
        expect_json truth.json ".cores[0].counted.$event == $counted"
    done <counts
}

run_test "$@"
