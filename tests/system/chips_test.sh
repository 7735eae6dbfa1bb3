#!/usr/bin/env bash
# The virtual board's other chips, with no option that names them.
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"
# shellcheck source=usb.sh
source "$(dirname "$0")/usb.sh"

# start_chip CHIP [PROBE [FIRMWARE [OPTION...]]]
start_chip() {
    start_usb_board "${2:-cmsis-dap-hs}" "${3:-$1}" --chip "$1" "${@:4}"
}

# expect_true_profile TARGET METHOD
expect_true_profile() {
    expect_json out ".target == \"$1\" and .method == \"$2\" and .samples.total > 2000"
    expect_true_shares out 4
    expect_target_left_alone
}

# expect_warning CODE TEXT
expect_warning() {
    expect_json out "any(.warnings[]; .code == \"$1\" and (.message | test(\"$2\")))"
}

# expect_true_core N: that core's part of the report in the file out.
expect_true_core() {
    jq "{functions: [.functions[] | select(.core == $1)], sleep: (.cores[] | select(.core == $1) | .sleep)}" out >core.json
    expect_true_shares core.json 4 ".cores[$1]"
}

# expect_both_cores TARGET [DURATION]
expect_both_cores() {
    profile --duration "${2:-3s}" --core all
    expect_json out ".target == \"$1\" and [.cores[].core] == [0, 1] and all(.cores[]; .samples.total > 2000)
        and .samples.total == ([.cores[].samples.total] | add)"
    expect_true_core 0
    expect_true_core 1
    expect_target_left_alone
}

only_in_full_tests() {
    [[ ${PP_FULL_TESTS:-} == 1 ]] || skip "set PP_FULL_TESTS=1"
}

# expect_true_profile_on_each_probe CHIP TARGET METHOD PROBE...
expect_true_profile_on_each_probe() {
    local probe
    only_in_full_tests
    for probe in "${@:4}"; do
        start_chip "$1" "$probe"
        profile --duration 2s
        expect_true_profile "$2" "$3"
        board fault usb-unplug
        stop_process "$BOARD_PID"
    done
}

test_stm32h743_on_other_probes() { expect_true_profile_on_each_probe stm32h743 stm32h7 swo jlink-hs stlink-v3; }
test_nrf52840_on_other_probes() { expect_true_profile_on_each_probe nrf52840 nrf52840 swo cmsis-dap-fs stlink-v2; }
test_rp2040_on_other_probes() { expect_true_profile_on_each_probe rp2040 rp2040 pcsr jlink-fs cmsis-dap-v1; }
test_rp2350_on_other_probes() { expect_true_profile_on_each_probe rp2350 rp2350 pcsr jlink-hs cmsis-dap-fs; }
test_cortex_m55_on_other_probes() { expect_true_profile_on_each_probe cortex-m55 cortex-m swo jlink-hs stlink-v2-1; }

test_stm32h743_has_an_swo_block_behind_a_funnel() {
    start_chip stm32h743
    profile --duration 1.5s
    expect_true_profile stm32h7 swo
    expect_json out 'has_warning("clock_differs") | not'
}

test_stm32h743_through_openocd() {
    only_in_full_tests
    start_chip stm32h743 stlink-v3
    start_usb_openocd stlink-v3 stm32h7x
    profile --duration 1.5s
    expect_json out '.target == "stm32h7" and .method == "swo" and (has_warning("elf_mismatch") | not)'
    expect_true_shares out 4
    # OpenOCD's own `enable` writes where a TPIU would have CSPSR and FFCR.
    expect_json truth.json "all(.stray_writes[]; .address == $((0x5C003004)) or .address == $((0x5C003304)))
        and .halts == 0 and .hazards == [] and .left_changed == []"
}

test_a_trace_block_without_a_clock_is_not_touched() {
    start_chip stm32h743 cmsis-dap-hs stm32h743-no-trace-clock
    profile --duration 1s
    expect_warning swo_unavailable 'the trace clock is off'
    expect_true_profile stm32h7 pcsr
}

test_a_trace_block_that_loses_its_clock_is_not_touched() {
    start_chip stm32h743
    start_probeprof --format json --duration 60s "$ELF"
    wait_for_swo
    board load "$FIRMWARE/stm32h743-no-trace-clock.elf"
    wait_for "the new firmware to run" truth_holds '.seconds > 1'
    kill -INT "$PROBEPROF_PID"
    finish_probeprof 0
    expect_warning swo_unavailable 'the trace clock is off'
    board truth
    expect_json truth.json '.hazards == [] and all(.left_changed[]; .register | test("^SW(O|TF)_"))'
}

test_a_core_that_the_part_lacks_is_left_out() {
    start_chip stm32h743
    profile --duration 0.2s --core all
    expect_warning core_left_out 'Core 1'
    expect_target_left_alone
    expect_status 1 --core 1 "$ELF"
    expect_text err 'core 1 cannot be reached'
    expect_status 2 --core 2 "$ELF"
    expect_text err 'there is no core 2: stm32h7 has 2'
    expect_target_left_alone
}

test_nrf52840_has_a_trace_clock_of_its_own() {
    start_chip nrf52840 jlink-hs
    profile --duration 1.5s
    expect_true_profile nrf52840 swo
    expect_json out '(has_warning("clock_differs") | not) and (.clock_hz / 64e6 - 1 | fabs) < 0.03'
}

test_rp2040_is_polled_on_its_first_core() {
    start_chip rp2040
    profile --duration 1s
    expect_true_profile rp2040 pcsr
    expect_json out '$truth.cores[1].pcsr_reads == 0'
    expect_status 0 doctor
    expect_text out '^Nothing is wrong'
}

test_rp2040_on_its_second_core() {
    start_chip rp2040 jlink-hs
    profile --duration 1s --core 1 --target RP2040
    expect_json out '[.cores[].core] == [1] and all(.functions[]; .core == 1)'
    expect_true_core 1
    expect_target_left_alone
}

test_rp2040_on_both_cores() {
    start_chip rp2040
    expect_both_cores rp2040
}

test_rp2040_on_both_cores_through_openocd() {
    only_in_full_tests
    start_chip rp2040
    start_usb_openocd cmsis-dap-hs rp2040 -c 'adapter speed 8000'
    expect_both_cores rp2040 5s
}

test_rp2350_on_both_cores() {
    start_chip rp2350
    expect_both_cores rp2350
}

test_a_recording_keeps_the_cores_apart() {
    start_chip rp2040
    expect_status 0 record --duration 0.5s --core all -o run.ppr "$ELF"
    expect_status 0 report run.ppr
    expect_text out 'Core 0.*Core 1'
    expect_text out '^ +- +[0-9.]+% .* render_audio'
    expect_text out '^ +[0-9.]+% .* - +decode_frame'
    expect_status 0 report run.ppr --core 1
    expect_text out render_audio
    expect_no_text out decode_frame
    expect_status 2 report run.ppr --core 5
    expect_text err 'has nothing of core 5'
    expect_status 2 --core all --method swo "$ELF"
    expect_text err 'cannot go with --core all'
}

test_an_unknown_cortex_m55() {
    start_chip cortex-m55
    profile --duration 1.5s
    expect_warning unknown_chip 'Cortex-M55'
    expect_true_profile cortex-m swo
}

test_a_chip_file_of_the_users() {
    start_chip cortex-m55
    printf '%s\r\n' '[Chip]' 'Description = An M55' '[identify]' 'core = 0xD22' '[swo]' 'pin = TDO' >my.ini
    profile --duration 1.5s --target my.ini
    expect_true_profile my swo
    expect_json out 'has_warning("unknown_chip") | not'
}

test_a_mistake_in_a_chip_file_is_found_before_any_probe() {
    printf '%s\n' '[chip]' 'description = Mine' '' '[swo]' 'wrte = 0x40000000 1 1' >my.ini
    expect_status 1 --target my.ini "$FIRMWARE/demo.elf"
    expect_text err "my.ini, line 5: unknown key 'wrte'"
    expect_text err "did you mean 'write'"
}

test_the_wrong_family_is_refused() {
    start_chip nrf52840
    expect_status 1 --target STM32F407VGT6 "$ELF"
    expect_text err 'the chip is no stm32f407'
    expect_text err 'give --target nrf52840'
    expect_target_left_alone
}

test_a_locked_chip_is_not_unlocked() {
    start_chip nrf52840 cmsis-dap-hs nrf52840 --fault locked
    expect_status 1 "$ELF"
    expect_text err 'locked'
    expect_text err 'erases'
    expect_target_left_alone
    expect_json truth.json '.writes == 0'
}

test_the_swo_pin_is_taken_on_request() {
    start_usb_board cmsis-dap-hs takes-pin
    profile --duration 1.5s --take-swo-pin
    expect_json out '.method == "swo"'
    expect_true_shares out 4
    # GPIOB_CRL is written to take the pin and to give it back.
    expect_json truth.json '[.stray_writes[] | [.address, (.value / 4096 | floor) % 16]] == [[1073810432, 4], [1073810432, 2]]
        and .left_changed == [] and .halts == 0'
}

test_the_notes_of_a_killed_run_are_not_used_on_another_chip() {
    start_chip nrf52840
    start_probeprof --duration 60s "$ELF"
    wait_for_swo
    stop_process "$PROBEPROF_PID"
    board fault usb-unplug
    # This STM32F4 has the same CPUID, and is on the same probe.
    start_usb_board cmsis-dap-hs steady-72 --fault chip-id=0x413 --usb-port 1
    profile --duration 0.5s --method pcsr
    expect_json out '.target == "stm32f4" and (has_warning("cleaned_up") | not)'
}

run_test "$@"
