# shellcheck shell=bash
# Shared by the tests of the native probe drivers.
# shellcheck source=lib.sh
source "$(dirname "${BASH_SOURCE[0]}")/lib.sh"
# shellcheck source=usb.sh
source "$(dirname "${BASH_SOURCE[0]}")/usb.sh"

only_in_full_runs() {
    [[ ${PP_FULL_TESTS:-} == 1 ]] || skip "needs PP_FULL_TESTS=1"
}

# kinds KIND...: those kinds of probe; in a full run, one for each way of talking to a probe.
kinds() {
    [[ ${PP_FULL_TESTS:-} != 1 ]] || set -- jlink-hs cmsis-dap-fs cmsis-dap-v1 stlink-v2-1
    echo "$@"
}

# remove_board: ends the newest board, which unplugs its probe.
remove_board() {
    kill "$BOARD_PID"
    wait "$BOARD_PID"
}

# expect_failure CAUSE HINT [OPTION...]: a run on the board's firmware ends with 1, and says only that.
expect_failure() {
    expect_status 1 --duration 1s "${@:3}" "$ELF"
    expect_text err "^probeprof: .*$1"
    expect_text err "^  hint: .*$2"
    (($(wc -l <err) == 2)) || fail "there is more than one message"
}
