# shellcheck shell=bash
# The desk of a reader of the manual: a board, a folder with the files that the pages name, and the programs.
# Source this after lib.sh.
# shellcheck source=../system/e200.sh
source "$SOURCE_DIR/tests/system/e200.sh"
# shellcheck source=../system/gdb.sh
source "$SOURCE_DIR/tests/system/gdb.sh"
# shellcheck source=../system/am275x.sh
source "$SOURCE_DIR/tests/system/am275x.sh"
# shellcheck source=../system/flashing.sh
source "$SOURCE_DIR/tests/system/flashing.sh"

# Those in programs/ start the real ones, with short runs and free ports.
set_up_programs() {
    use_usb
    REAL_OPENOCD=$(command -v openocd)
    export REAL_OPENOCD REAL_PROBEPROF=$PROBEPROF REAL_SIM=$BUILD_DIR/probeprof-sim TEST_SECONDS=1 HOME=$WORK_DIR
    unset DEBUGINFOD_URLS
    export DESK_PATH=$HERE/programs:$PATH:/usr/share/perl5/Devel/NYTProf
}

# make_files: what the pages take for granted, in files/.
make_files() {
    mkdir files
    start_usb_board jlink-hs demo-tasks
    expect_status 0 record "$ELF" --tasks --exceptions --watch status.state --method swo --clock 72M --baud 12M \
        --duration 2.1s -o files/run.ppr
    expect_status 0 enable --clock 72M --baud 2M
    board wave 50 "$PWD/pin.vcd"
    expect_status 0 disable
    sigrok-cli -I vcd:downsample=40 -i pin.vcd -o files/capture.sr
    sigrok-cli -i files/capture.sr -P uart:baudrate=2000000 -B uart=rx >files/trace.swo
    clear_desk
    (
        cd files || exit
        cp run.ppr old.ppr
        for file in perf.data gmon.out run.vcd trace.json; do expect_status 0 report run.ppr -o "$file"; done
        rm out err
    )
}

# board_for PAGE COMMANDS: prints the words that start the board which they are about.
board_for() {
    case "$1 $2" in
    *probeprof-sim\ *openocd*jlink*) echo start_usb_board jlink-hs demo ;;
    *counters.md*loads*) echo start_usb_board jlink-hs cortex-m55 --chip cortex-m55 ;;
    *e200*openocd* | *e200*ADAPTER.cfg*) echo start_e200_for_openocd e200-demo ;;
    *e200* | *mpc56*) echo start_e200 e200-demo ;;
    *am275x*--probe\ jlink*) echo start_usb_board jlink-hs am275x --chip am275x ;;
    *am275x*) echo attach_am275x ;;
    *--branches\ *) echo start_usb_board cmsis-dap-hs samd21 --chip samd21 ;;
    *extending.md*) echo start_usb_board stlink-v2-1 demo --fault unknown-chip ;;
    *gdb:* | *at_gdb_prompt*) echo start_board_for_gdb ;;
    *) echo start_usb_board stlink-v2-1 demo-tasks --swo-tcp --swo-serial ;;
    esac
}

start_board_for_gdb() {
    start_board demo-tasks
    start_gdb_server
}

# set_up_desk PAGE COMMANDS: starts their board, and leaves a new folder, desk/, for them.
set_up_desk() {
    [[ -d files || ! $2 =~ \.(ppr|sr|swo|vcd|out)|trace\.json|perf\  ]] || make_files
    eval "$(board_for "$@")"
    mkdir -p desk/build desk/interface
    [[ ! -d files ]] || cp files/* desk
    [[ ! -f adapter.cfg ]] || tee desk/ADAPTER.cfg <adapter.cfg >desk/interface/xds110.cfg
    (
        cd desk || exit
        tee app.axf <"$ELF" >app.elf
        ln -s "$SOURCE_DIR"/{configs,configs/openocd/e200.cfg,examples/ci/test-on-board.sh,tests} .
        ln -s "$HERE"/programs/probeprof* "$BUILD_DIR"/{firmware,libprobeprof-sim-usb.so} build
        write_flashing_config
        sed '/^apb_address/d' configs/targets/am275x.ini >copy.ini
        printf '[cpu]\nmax_load = 100%%\n[quality]\nmin_samples = 10\n' >budget.ini
        printf '%s: system.cpu1.ncp: [STC Perf Tag] UnitName:vme,InstName:vadd,Event:InstInNCP,Status:%s\n' \
            13000 start 17000 stop >simout.txt
        save_listings "$1"
    )
}

clear_desk() {
    local pid
    for pid in "${started_pids[@]}"; do
        kill "$pid" && wait "$pid"
    done 2>/dev/null || true
    started_pids=()
    rm -rf desk adapter.cfg "$XDG_STATE_HOME"
    export PROBEPROF_OPENOCD=127.0.0.1:1
    unset GDB_PORT SWO_PORT SWO_SERIAL
}
