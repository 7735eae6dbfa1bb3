# shellcheck shell=bash
# The virtual e200. Source this after lib.sh.
# shellcheck source=usb.sh
source "$SOURCE_DIR/tests/system/usb.sh"

# start_e200 FIRMWARE [OPTION...]: an MPC5674F on a J-Link, unless CHIP or PROBE says otherwise.
start_e200() {
    local firmware=$1
    shift
    start_usb_board "${PROBE:-jlink-hs}" "$firmware" --chip "${CHIP:-mpc5674f}" "$@"
    ON_E200=(--target "${CHIP:-mpc5674f}" --speed 4M "$ELF")
}

# start_e200_for_openocd FIRMWARE [OPTION...]: the same on the bit-bang port, for an OpenOCD that probeprof starts.
start_e200_for_openocd() {
    start_board "$@" --chip mpc5674f
    write_bitbang_config
    ON_E200=(--target mpc5674f -f adapter.cfg -f "$SOURCE_DIR/configs/openocd/e200.cfg" "$ELF")
    board mark
}

only_in_full_run() {
    [[ -n ${PP_FULL_TESTS:-} ]] || skip "runs only with PP_FULL_TESTS=1"
}

# on_e200 STATUS COMMAND ARGUMENT...: runs probeprof on that board, and then has the truth written.
on_e200() {
    expect_status "$@" "${ON_E200[@]}"
    board truth
}

# count ARGUMENT...: leaves stat's JSON in the file out.
count() {
    on_e200 0 stat --allow-halt --format json "$@"
}

# The core runs, nothing is left changed, and nothing was done that a debugger must not do.
expect_given_back() {
    board truth
    jq -e '(.halted | not) and .hazards == [] and .left_changed == [] and .stray_writes == [] and .resets == '"${1:-0}" \
        truth.json >/dev/null || fail "not given back: $(jq -c '{halted, hazards, left_changed, resets}' truth.json)"
}

# expect_exact_counts [SUFFIX]: each count is that of the board, whose key is the event's name and SUFFIX.
expect_exact_counts() {
    local wrong
    wrong=$(jq -c --slurpfile truth truth.json --arg suffix "${1:-}" '
        if (.counters | length) == 0 then "no counts" else . end
        | .counters[] | select(.event != "passes") | (.event | sub(":chain"; "") | sub(":threshold="; ":>")) as $key
        | {event, core, count: (.raw_count // .count), true: $truth[0].cores[.core].counted[$key + $suffix]}
        | select(.count != .true or .count == 0)' out)
    [[ -z $wrong ]] || fail "counts differ from the board's: $wrong"
}
