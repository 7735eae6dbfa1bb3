#!/usr/bin/env bash
# Each mistake gets one message with its cause and the next step, and a status that is not 0.
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

# expect_refusal STATUS CAUSE HINT ARGUMENT...
expect_refusal() {
    local status=$1 cause=$2 hint=$3
    shift 3
    expect_status "$status" "$@"
    expect_text err "^probeprof: .*$cause"
    [[ -z $hint ]] || expect_text err "^  hint: .*$hint"
    (($(grep -c '^probeprof: ' err) == 1)) || fail "there is more than one message"
    [[ ! -s out ]] || fail "something went to standard output"
}

test_no_openocd() {
    expect_refusal 1 'no OpenOCD at 127.0.0.1:1' '-f interface' --probe openocd "$FIRMWARE/demo.elf"
    expect_refusal 1 'OpenOCD' '' "$FIRMWARE/demo.elf"
    mkdir bin
    ln -s "$(command -v grep)" "$(command -v bash)" bin
    PATH=$PWD/bin expect_refusal 1 'cannot run openocd' 'install OpenOCD' -f any.cfg "$FIRMWARE/demo.elf"
}

test_a_missing_config_file() {
    expect_refusal 1 "Can't find nothing.cfg" 'check the names' -f nothing.cfg "$FIRMWARE/demo.elf"
}

test_another_server_on_the_port() {
    start_board steady-72
    start_openocd dap -c 'telnet_port 0'
    expect_refusal 1 'does not answer' 'Tcl port' "$ELF" \
        --probe "openocd:127.0.0.1:$(sed -n 's/.*port \([0-9]*\) for telnet.*/\1/p' openocd.log)"
}

test_no_target_when_openocd_starts() {
    start_board steady-72 --fault no-target
    write_adapter_config dap
    expect_refusal 1 'OpenOCD' 'no target answers: check its power' -f adapter.cfg -f target/stm32f1x.cfg "$ELF"
    write_adapter_config hla
    expect_refusal 1 'OpenOCD' 'no target answers: check its power' -f adapter.cfg -f target/stm32f1x.cfg "$ELF"
}

test_no_target_behind_a_running_openocd() {
    start_board steady-72
    start_openocd
    board fault no-target
    expect_refusal 1 'no target answers' "power" "$ELF"
}

test_an_unknown_target() {
    expect_refusal 2 "unknown target 'stm23f103'" 'did you mean stm32f103' --target stm23f103 "$FIRMWARE/demo.elf"
    expect_refusal 2 'unknown target' 'did you mean stm32f103' --target SMT32F103C8T6 "$FIRMWARE/demo.elf"
}

test_a_chip_of_another_family() {
    start_board steady-72 --fault chip-id=0x413
    start_openocd dap -c 'stm32f1x.cpu configure -event examine-end {}'
    expect_refusal 1 'the chip is no stm32f103' 'leave.*--target' --target stm32f103 "$ELF"
    expect_target_left_alone
}

test_a_clone_only_gets_a_warning() {
    start_board steady-72 --fault clone
    start_openocd
    profile --target STM32F103C8T6 --duration 1s
    expect_json out '.target == "stm32f103" and has_warning("clone") and .samples.total > 0'
}

test_files_that_are_no_usable_elf() {
    expect_refusal 1 'missing.elf' '' missing.elf
    arm-none-eabi-objcopy -O ihex "$FIRMWARE/demo.elf" app.hex
    expect_refusal 1 'app.hex' '' app.hex
    arm-none-eabi-strip -o stripped.elf "$FIRMWARE/demo.elf"
    expect_refusal 1 'stripped' '.' ./stripped.elf
    expect_refusal 1 'probeprof' '.' "$PROBEPROF"
    expect_refusal 1 'tmp' '' ./tmp
    expect_refusal 1 'red\?\[31m' '' $'red\033[31m.elf'
}

test_a_path_that_cannot_be_written() {
    expect_refusal 1 'cannot write nowhere/run.ppr' 'folder' record "$FIRMWARE/demo.elf" -o nowhere/run.ppr
    expect_refusal 1 'cannot write tmp' 'folder' record "$FIRMWARE/demo.elf" -o tmp
    cp "$FIRMWARE/demo.elf" app.elf
    expect_refusal 2 'overwrite the ELF' 'another name' record app.elf -o ./app.elf
    cmp app.elf "$FIRMWARE/demo.elf"
}

test_a_report_never_replaces_its_input() {
    cp "$SOURCE_DIR"/tests/formats/samples/version-1.ppr run.ppr
    expect_refusal 2 'one of its inputs' 'another name' report run.ppr -o ./run.ppr
    expect_refusal 1 'cannot write /dev/full' 'space' report run.ppr -o /dev/full
    cmp run.ppr "$SOURCE_DIR"/tests/formats/samples/version-1.ppr
}

test_wrong_usage() {
    expect_refusal 2 'neither a command nor a file' 'probeprof record' recrod app.elf
    expect_refusal 2 'unknown option --duraton' 'did you mean --duration' --duraton 5 app.elf
    expect_refusal 2 'no option of .report.' 'report --help' report run.ppr --speed 2M
    expect_refusal 2 '--clock takes' '' --clock fast app.elf
    expect_refusal 2 '--duration takes' '' --duration -1 app.elf
    expect_refusal 2 '--method takes auto.swo.pcsr' '' --method magic app.elf
    expect_refusal 2 '--target needs a value' '' app.elf --target
    expect_refusal 2 'ELF file is missing' 'demo' record
    expect_refusal 2 'not a region' 'NAME=START-END' --region radio=2-1 "$FIRMWARE/demo.elf"
    expect_refusal 2 'unknown probe' 'list probes' --probe magic "$FIRMWARE/demo.elf"
    expect_refusal 2 'not HOST:PORT' '6666' --probe openocd:localhost:99999 "$FIRMWARE/demo.elf"
    expect_refusal 2 'takes one of' '' list chips
}

test_help_version_and_lists() {
    expect_status 0 --version
    expect_text out '^probeprof [0-9]+\.[0-9]+\.[0-9]+$'
    expect_status 0 --help
    local command
    for command in $(sed -n '/^Usage/,/^Examples/s/^  \([a-z]\+\) .*/\1/p' out | xargs); do
        expect_status 0 "$command" --help
        expect_text out "^Usage: probeprof $command"
        expect_no_text out '^.{81}'
    done
    [[ $command == list ]] || fail "the help does not list the commands"
    expect_status 0 list targets
    expect_text out 'stm32f103'
    expect_status 0 list probes
    expect_text out 'openocd'
    expect_status 0 list formats
    expect_text out 'json'
}

run_test "$@"
