#!/usr/bin/env bash
# Terminals of every size and kind, and names that are hard to show.
# shellcheck source=tests/tui/lib.sh
source "$(dirname "$0")/lib.sh"

COLOUR=$'\e\\[([0-9]+;)*[34][0-8][;m]'

test_every_screen_survives_every_size() {
    use_demo_recording
    open_view run.ppr --elf "$ELF"
    resize 200 50
    see "${FIGURES}fir_filter +/.*/demo/filter\.c"
    resize 44 12
    see 'CPU [0-9.]+%  Rate'
    see '%.* fir_filter'
    see '\? Help  q Quit'
    keep_filter fir
    local size key
    for size in 20x6 7x3 2x2 1x1 300x2 3x90; do
        resize "${size%x*}" "${size#*x}"
        for key in Enter v Right v v '?' End w w BSpace / Enter g g g; do press "$key"; done
    done
    resize 80 24
    see_selected "${FIGURES}fir_filter +filter\.c"
    see 'a Awake'
    [[ $(tail -n 1 out) == *'q Quit' ]] || fail "the key bar is not on the last line"
    quit_view
}

test_without_colour_or_utf8() {
    use_demo_recording
    open_terminal env TERM=xterm-256color "$PROBEPROF" run.ppr
    see '█'
    capture_with_attributes
    expect_text out "$COLOUR"
    quit_view

    open_terminal env NO_COLOR=1 "$PROBEPROF" run.ppr
    see 'q Quit'
    capture_with_attributes
    expect_no_text out "$COLOUR"
    expect_text out $'\e\\[([0-9]+;)*7m.*▸'
    quit_view

    local setting
    for setting in LC_ALL=C TERM=vt100; do
        open_terminal env "$setting" "$PROBEPROF" run.ppr --elf "$ELF"
        see "^>.*####"
        press Down
        keep_filter fir
        expect_no_text out '[^ -~]'
        press Enter End
        see '\| inlined clamp'
        expect_no_text out '[^ -~]'
        press q
        expect_exit 0
    done
}

test_hostile_and_wide_names_stay_text() {
    local long elf=$'a\e]2;owned\a%s%n.elf'
    long=start_$(printf 'long_%.0s' {1..100})end
    arm-none-eabi-objcopy --redefine-sym $'fir_filter=fir\e]2;owned\a\e[2J%n\xff' \
        --redefine-sym "crc32=校验和_$(printf '宽%.0s' {1..30})" --redefine-sym "pid_update=$long" \
        "$FIRMWARE/demo.elf" "$elf"
    mkdir source
    sed 's/sum += /\x1b]2;owned\x07\x1b[2J%n sum += /' "$SOURCE_DIR/sim/firmware/demo/filter.c" >source/filter.c
    record_demo "$elf" 0.7s
    local arguments=(run.ppr --elf "$elf" --source-map "$SOURCE_DIR/sim/firmware/demo=$WORK_DIR/source")

    open_view "${arguments[@]}"
    see "${FIGURES}fir\?\]2;owned\?\?\[2J%n\? +filter\.c"
    see "${FIGURES}校验和_(宽)+… +telemetry\.c"
    see "${FIGURES}start_long_long.*… control\.c"
    [[ $(grep 校验和 out | sed 's/telemetry.c//' | wc -L) == $(grep 'File$' out | sed 's/File$//' | wc -L) ]] ||
        fail "wide characters moved the next column"
    press -N 70 Right
    see 'long_long_end'
    press -N 70 Left
    keep_filter 校验
    see '1 row with'
    keep_filter owned
    press Enter v
    see '\?\]2;owned\?\?\[2J%n sum \+='
    [[ $(pane pane_title) != *owned* ]] || fail "an escape sequence reached the terminal"
    quit_view

    cp run.ppr "$elf.ppr"
    open_terminal env LC_ALL=C "$PROBEPROF" "$elf.ppr"
    see 'probeprof  a\?\]2;owned\?%s%n\.elf\.ppr'
    see "$FIGURES\?\?\?_\?+~ telemetry\.c"
    [[ $(pane pane_title) != *owned* ]] || fail "an escape sequence reached the terminal"
    quit_view
}

run_test "$@"
