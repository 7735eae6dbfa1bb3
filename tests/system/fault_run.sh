#!/usr/bin/env bash
# usage: fault_run.sh SEED
# One run on the virtual board, with one fault. The seed chooses the work, the probe, the fault and its moment.
# Prints the plan, and then how the run ended. See docs/fault-runs.md.
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"
# shellcheck source=e200.sh
source "$(dirname "$0")/e200.sh"

SEED=${1:?give a seed}
LONGEST_RUN_S=45 # OpenOCD is given 20 s to answer.

# Bash's RANDOM differs between its versions. This is the finaliser of MurmurHash3, over a counter.
draws=0
draw_below() {
    local x=$(((SEED * 64 + ++draws) * 0x9E3779B1 & 0xFFFFFFFF))
    x=$(((x ^ x >> 16) * 0x85EBCA6B & 0xFFFFFFFF))
    x=$(((x ^ x >> 13) * 0xC2B2AE35 & 0xFFFFFFFF))
    printf -v "$1" %d $(((x ^ x >> 16) % $2))
}

# draw_among VARIABLE CHOICE...
draw_among() {
    local index
    draw_below index $(($# - 1))
    printf -v "$1" %s "${@:index+2:1}"
}

make_plan() {
    local faults=(cut-wire cut-wire stall-probe full-disk full-disk file-limit INT TERM HUP KILL KILL TSTP STOP
        closed-pipe reset power-cycle)
    draw_among WORK record top exceptions tasks stat stacks stacks stacks e200-fifo e200-stat e200-stat e200-misses
    if [[ $WORK == e200* ]]; then
        draw_among LINK jlink-hs cmsis-dap-hs openocd-f
    else
        draw_among LINK openocd openocd openocd-hla openocd-f openocd-f jlink-fs jlink-hs cmsis-dap-fs cmsis-dap-hs \
            cmsis-dap-v1 stlink-v2-1 stlink-v3
    fi
    if [[ $LINK == openocd* ]]; then
        faults+=(kill-openocd kill-openocd end-openocd stall-openocd stall-openocd)
    else
        faults+=(unplug unplug)
    fi
    draw_among FAULT "${faults[@]}"
    draw_among PHASE set-up run run clean-up
    case $PHASE in
    set-up) draw_below DELAY_MS 500 ;;
    run) draw_below DELAY_MS 800 ;;
    clean-up) draw_below DELAY_MS 80 ;;
    esac
    draw_among LASTS_MS 20 100 400 for-good
    case $FAULT in
    cut-wire | stall-* | full-disk | unplug) ;;
    TSTP | STOP | power-cycle) LASTS_MS=${LASTS_MS/for-good/1700} ;;
    *) LASTS_MS=for-good ;;
    esac
}

pause_ms() {
    sleep "$(($1 / 1000)).$(printf %03d $(($1 % 1000)))"
}

attach_openocd() {
    start_openocd "$([[ $LINK == openocd-hla ]] && echo hla || echo dap)" "$@"
}

# Sets WAY to the options that reach the board.
connect() {
    local firmware=$1
    WAY=()
    if [[ $WORK == e200* ]]; then
        if [[ $LINK == openocd-f ]]; then start_e200_for_openocd "$firmware"; else PROBE=$LINK start_e200 "$firmware"; fi
        WAY=("${ON_E200[@]:0:${#ON_E200[@]}-1}" --allow-halt)
    elif [[ $LINK == openocd* ]]; then
        start_board "$firmware"
        attach_openocd
    else
        start_usb_board "$LINK" "$firmware"
    fi
    # What OpenOCD sets on attaching is then part of the mark.
    if [[ $LINK == openocd-f && $WORK != e200* ]]; then
        stop_process "$OPENOCD_PID"
        WAY=(-f adapter.cfg -f target/stm32f1x.cfg)
    fi
}

# Those that halt do so as often as they may, so that many faults fall in a stop.
prepare_work() {
    local firmware
    case $WORK in
    record) firmware=steady-72 COMMAND=(record) ;;
    top) firmware=steady-8 COMMAND=(top --method pcsr) ;;
    exceptions) firmware=steady-8 COMMAND=(record --exceptions) ;;
    tasks) firmware=names-zephyr COMMAND=(top --tasks --watch ticks) ;;
    stat) firmware=steady-8 COMMAND=(stat --interval 100ms) ;;
    stacks) firmware=calls-8 COMMAND=(record --stacks --allow-halt --halt-budget 50%) ;;
    e200-fifo) firmware=e200-vle COMMAND=(record) ;;
    e200-stat) firmware=e200-vle COMMAND=(stat --interval 10ms) ;;
    e200-misses) firmware=e200-vle COMMAND=(record -e dcache_linefills --period 100 --allow-interrupt) ;;
    esac
    connect "$firmware"
    [[ $WORK != stacks ]] || board clock 500000 # This firmware is costly to emulate.
}

# The recording, the notes and scratch files share one disk. Output goes through pipes, which never fill.
start_run() {
    mkdir disk
    if [[ $FAULT == full-disk ]]; then
        mount -t tmpfs -o size=4m small disk
        on_exit 'umount --lazy disk'
    fi
    export XDG_STATE_HOME=$WORK_DIR/disk TMPDIR=$WORK_DIR/disk
    mkfifo out-pipe err-pipe
    cat out-pipe >out &
    READERS=("$!")
    cat err-pipe >err &
    READERS+=("$!")
    setsid env --default-signal "$PROBEPROF" "${COMMAND[@]}" "${WAY[@]}" --duration 1.5s -o disk/run.ppr "$ELF" \
        >out-pipe 2>err-pipe </dev/null &
    PROBEPROF_PID=$!
    started_pids+=("${READERS[@]}" "$PROBEPROF_PID")
    on_exit 'processes_of_run | xargs -r kill -KILL'
}

# It has a session of its own, which whatever it starts stays in.
processes_of_run() {
    ps -o pid=,stat= -s "$PROBEPROF_PID" | awk '$2 !~ /^Z/ { print $1 }'
}

is_running() {
    [[ $(ps -o stat= -p "$PROBEPROF_PID") == [^Z]* ]]
}

has_recorded() {
    [[ -e disk/run.ppr ]] || ! is_running
}

await_moment() {
    if [[ $PHASE != set-up ]]; then
        wait_for "the first samples" has_recorded
        [[ -e disk/run.ppr ]] || fail "the run failed before its fault"
    fi
    if [[ $PHASE == clean-up ]]; then
        pause_ms 300
        signal_run INT
    fi
    pause_ms "$DELAY_MS"
}

signal_run() {
    ! is_running || kill "-$1" "$PROBEPROF_PID" 2>/dev/null || true
}

signal_openocd() {
    [[ $LINK != openocd-f ]] || OPENOCD_PID=$(pgrep -s "$PROBEPROF_PID" -x openocd) || return 0
    kill "-$1" "$OPENOCD_PID" 2>/dev/null || true
}

strike() {
    case $FAULT in
    cut-wire) board fault no-target ;;
    unplug) board fault usb-unplug ;;
    stall-probe) if [[ $LINK == openocd* ]]; then kill -STOP "$BOARD_PID"; else board fault usb-stall; fi ;;
    kill-openocd) signal_openocd KILL ;;
    end-openocd) signal_openocd TERM ;;
    stall-openocd) signal_openocd STOP ;;
    full-disk) cat /dev/zero >disk/filler 2>/dev/null || true ;;
    file-limit) prlimit --pid "$PROBEPROF_PID" --fsize=$((DELAY_MS * DELAY_MS / 10)) 2>/dev/null || true ;;
    closed-pipe) stop_process "${READERS[0]}" && stop_process "${READERS[1]}" ;;
    reset) board reset ;;
    power-cycle) board power-cycle "$LASTS_MS" ;;
    *) signal_run "$FAULT" ;;
    esac
}

mend() {
    case $FAULT in
    cut-wire) board clear no-target ;;
    unplug) board clear usb-unplug ;;
    stall-probe) if [[ $LINK == openocd* ]]; then kill -CONT "$BOARD_PID"; else board clear usb-stall; fi ;;
    stall-openocd) signal_openocd CONT ;;
    full-disk) rm disk/filler ;;
    TSTP | STOP) signal_run CONT ;;
    esac
}

# Sets LINK_HELD if the run had its link when it ended, and CAN_RESUME if it could have had one.
inject_fault() {
    LINK_HELD=true
    case $FAULT in cut-wire | unplug | stall-* | *-openocd | power-cycle) LINK_HELD=false ;; esac
    CAN_RESUME=$LINK_HELD
    strike
    # The run can start its own OpenOCD anew, and so resume the core.
    [[ $LINK != openocd-f || $FAULT != *-openocd ]] || CAN_RESUME=true
    [[ $LASTS_MS != for-good ]] || return 0
    pause_ms "$LASTS_MS"
    mend
    ! is_running || CAN_RESUME=true
    # A USB probe that was unplugged, or has swallowed a reply, counts as lost.
    if [[ $FAULT != unplug && ($FAULT != stall-probe || $LINK == openocd*) ]] && pause_ms 300 && is_running; then LINK_HELD=true; fi
}

has_no_processes() {
    [[ -z $(processes_of_run) ]]
}

await_end() {
    local deadline=$((SECONDS + LONGEST_RUN_S))
    while is_running; do
        ((SECONDS < deadline)) || fail "it hangs"
        sleep 0.05
    done
    STATUS=0
    wait "$PROBEPROF_PID" 2>/dev/null || STATUS=$?
    if ((STATUS <= 128)); then has_no_processes || fail "left over: $(ps -o args= -s "$PROBEPROF_PID")"; fi
    wait_for "its processes to end" has_no_processes
    wait "${READERS[@]}" 2>/dev/null || true
    [[ $LASTS_MS != for-good ]] || mend
}

# A signal other than KILL may end it outright only before it has begun.
check_status() {
    expect_no_text err 'Sanitizer|runtime error'
    if [[ $PHASE != set-up && $FAULT =~ ^(INT|TERM|HUP|TSTP|STOP|closed-pipe)$ ]]; then
        ((STATUS == 0)) || fail "it ended with $STATUS, though nothing was wrong with the link"
    elif ((STATUS == 1)); then
        [[ $FAULT == closed-pipe ]] || grep -Pq '^probeprof: (?!note \(|warning \()' err || fail "it failed without a word"
    elif ((STATUS != 0)); then
        [[ $STATUS -gt 128 && $(kill -l "$STATUS") == "$FAULT" ]] || fail "it ended with $STATUS"
        [[ $FAULT == KILL ]] || truth_holds '.link.round_trips == 0 or .writes == 0' || fail "SIG$FAULT ended it at once"
    fi
}

check_recording() {
    [[ -e disk/run.ppr ]] || { [[ $PHASE == set-up ]] && return; } || fail "the recording is gone"
    "$PROBEPROF" report disk/run.ppr --format json >report.json 2>report.err ||
        fail "the recording does not open: $(cat report.err)"
    expect_json report.json '.schema == 1 and (has_warning("recording_damaged") | not)'
}

core_runs() {
    truth_holds '.halted | not'
}

# OpenOCD itself writes these when it attaches, leaves, or sees a reset.
is_put_back() {
    local others='[]'
    [[ $LINK != openocd* ]] || others='["DHCSR", "DEMCR", "DBGMCU_CR", "FP_CTRL"]'
    # Notes are kept only once the chip is known, and removed just before the debug port is powered down.
    if [[ $LINK != openocd* && $PHASE != run ]] && { [[ $FAULT == KILL ]] || ! $LINK_HELD; }; then
        others='["DP_CTRL_STAT"]'
    fi
    truth_holds "[.left_changed[].register] - $others == []"
}

fail_for_truth() {
    fail "$1: $(jq -c '{halted, left_changed, stray_writes, hazards, resets, self_checks}' truth.json)"
}

openocd_sees_core() {
    [[ $(tcl 'catch {stm32f1x.cpu arp_examine; stm32f1x.cpu read_memory 0xe000ed00 32 1}') == 0 ]]
}

restore_link() {
    [[ $LINK == openocd || $LINK == openocd-hla ]] || return 0
    if [[ $FAULT == kill-openocd || $FAULT == end-openocd ]]; then
        stop_process "$OPENOCD_PID"
        serve_unmarked_openocd -c "tcl_port $TCL_PORT" -f target/stm32f1x.cfg
    fi
    wait_for "OpenOCD to find the chip again" openocd_sees_core
}

# Sets AFTERMATH to what `disable` had to do.
check_target() {
    AFTERMATH=nothing
    is_put_back || AFTERMATH=settings
    core_runs || AFTERMATH=halt
    if [[ $AFTERMATH == halt ]]; then
        ! $CAN_RESUME || fail_for_truth "the core is left halted"
        expect_text err 'LEFT HALTED'
    elif [[ $AFTERMATH == settings && $FAULT != KILL ]]; then
        ! $LINK_HELD || fail_for_truth "settings are left changed"
    fi
    if [[ $AFTERMATH != nothing ]]; then
        restore_link
        "$PROBEPROF" disable "${WAY[@]}" >disable.log 2>&1 || fail "disable failed: $(cat disable.log)"
        core_runs || fail_for_truth "the core is halted even after disable"
        is_put_back || fail_for_truth "settings are changed even after disable"
    fi
    local resets=0
    [[ $FAULT != reset && $FAULT != power-cycle ]] || resets=1
    truth_holds ".stray_writes == [] and .resets == $resets and (.self_checks.failed // 0) == 0" ||
        fail_for_truth "the firmware was disturbed"
}

fault_run() {
    prepare_work
    start_run
    await_moment
    # The shell would report each process that a signal ends.
    on_exit 'grep -s FAILED noise'
    {
        inject_fault
        await_end
    } 2>noise
    check_status
    check_recording
    check_target
    echo "status $STATUS, $([[ -e disk/run.ppr ]] || echo 'no ')recording, left for disable: $AFTERMATH"
    [[ -z ${PP_VERBOSE:-} ]] || cat err
}

make_plan
# Anyone may mount a small disk in a namespace of their own, where the system allows those.
if [[ $FAULT == full-disk && -z ${IN_OWN_NAMESPACE:-} ]]; then
    ! unshare -Urm mount -t tmpfs small /tmp 2>/dev/null || IN_OWN_NAMESPACE=1 exec unshare -Urm bash "$0" "$SEED"
    FAULT='file-limit'
fi
printf 'seed %s: %s through %s, %s in %s at %s ms, lasting %s: ' "$SEED" "$WORK" "$LINK" "$FAULT" "$PHASE" "$DELAY_MS" \
    "$LASTS_MS"
run_test fault_run
