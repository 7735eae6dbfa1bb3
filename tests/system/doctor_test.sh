#!/usr/bin/env bash
# probeprof doctor: a line for each step, then the cause, the remedy and what works.
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

# doctor_finds STATUS LINE [FAULT...]
doctor_finds() {
    local status=$1 line=$2
    start_board steady-72 "${@:3}"
    start_openocd
    expect_status "$status" doctor "${DOCTOR_ELF:-$ELF}"
    expect_text out "$line"
    expect_every_step
    expect_target_left_alone
}

expect_every_step() {
    local steps
    steps=$(sed -n 's/^[a-zA-Z-]\{1,4\}  *\(probe\|permissions\|voltage\|debug port\|chip\|locks\|clock\|PCSR\|SWO\|ELF\) .*/\1/p' out)
    [[ $(xargs <<<"$steps") == "probe permissions voltage debug port chip locks clock PCSR SWO ELF" ]] ||
        fail "these are not the ten steps: $steps"
    expect_text out '^This set-up can do: '
}

test_a_healthy_set_up() {
    doctor_finds 0 '^ok +clock +7[12](\.[0-9]+)? MHz'
    expect_text out '^ok +voltage +the probe measures 3\.'
    expect_text out '^ok +debug port .*0x1ba01477'
    expect_text out '^ok +ELF .*match the target'
    expect_text out 'can do: sample by SWO'
}

test_an_open_swo_wire() {
    doctor_finds 0 '^warn +SWO .*PB3' --fault swo-open
    expect_text out '^Cause: .*nothing reaches the probe'
    expect_text out '^Remedy: .*polling takes over'
    expect_text out 'can do: poll the PC'
}

test_low_voltage() { doctor_finds 0 '^warn +voltage .*1\.2' --fault low-voltage; }
test_a_clone() { doctor_finds 0 '^warn +chip +a clone' --fault clone; }
test_read_protection() { doctor_finds 0 '^warn +locks .*read-protected' --fault read-protected; }
test_a_dwt_that_stays_locked() { doctor_finds 0 '^warn +locks .*DWT' --fault locked-dwt --fault stuck-register=DWT_LAR; }
test_damaged_swo() { doctor_finds 0 '^warn +SWO ' --fault swo-corrupt=300; }
test_no_way_to_sample() { doctor_finds 1 '^FAIL +PCSR ' --fault pcsr-zero --fault swo-open; }
test_the_wrong_elf() { DOCTOR_ELF=$FIRMWARE/demo.elf doctor_finds 1 '^Cause: +demo.elf is not the firmware'; }
test_a_file_that_is_no_elf() { DOCTOR_ELF=adapter.cfg doctor_finds 1 '^FAIL +ELF .*adapter.cfg'; }

test_no_probe() {
    expect_status 1 doctor --probe openocd
    expect_every_step
    expect_text out '^FAIL +probe +no OpenOCD'
    expect_text out '^Remedy: start OpenOCD'
}

test_no_target() {
    start_board steady-72
    start_openocd
    board fault no-target
    expect_status 1 doctor
    expect_every_step
    expect_text out '^FAIL +debug port +no target answers'
}

test_a_halted_core() {
    start_board steady-72
    start_openocd
    tcl halt
    expect_status 1 doctor
    expect_text out '^Cause: +the core is halted'
    [[ $(tcl 'stm32f1x.cpu curstate') == halted ]] || fail "the core was resumed"
}

run_test "$@"
