#!/usr/bin/env bash
# What is installed, used from outside the checkout. Nothing is written outside the test's own folder.
# shellcheck source=../system/lib.sh
source "$(dirname "$0")/../system/lib.sh"

quietly() {
    "$@" >step.log 2>&1 || fail "$*"$'\n'"$(tail -n 20 step.log)"
}

expect_files() {
    local prefix=$1 file
    for file in bin/probeprof include/probeprof.h lib/udev/rules.d/60-probeprof.rules \
        share/bash-completion/completions/probeprof 'share/zsh/*/_probeprof' 'share/man/man1/probeprof.1*' \
        share/doc/probeprof/{docs/library.md,examples/library/count.c}; do
        compgen -G "$prefix/$file" >/dev/null || fail "$file is not installed"
    done
    diff -r -x udev -x demo -x firmware "$SOURCE_DIR/configs" "$prefix/share/probeprof" || fail "configs differ"
}

# expect_demo PROGRAM
expect_demo() {
    PROBEPROF=$1 expect_status 0 demo --duration 1s
    expect_text out 'fir_filter'
}

# build_examples PREFIX [FLAG...]: count by pkg-config, and both by CMake, shared and static.
build_examples() {
    local prefix=$1 kind flags
    local examples=$prefix/share/doc/probeprof/examples/library
    shift
    read -ra flags < <(PKG_CONFIG_PATH=$(dirname "$(find "$prefix" -name probeprof.pc)") \
        pkg-config --cflags --libs probeprof)
    quietly cc "$@" -Wall -Werror "$examples/count.c" "${flags[@]}" -o count
    for kind in probeprof static; do
        quietly cmake -S "$examples" -B "by-$kind" -G Ninja -DCMAKE_PREFIX_PATH="$prefix" -DCMAKE_C_FLAGS="$*" \
            -DPROBEPROF_LIBRARY="probeprof::$kind"
        quietly cmake --build "by-$kind"
    done
    readelf -d by-static/sample >out
    expect_no_text out libprobeprof
}

run_examples() {
    start_board steady-8
    start_openocd dap
    LD_LIBRARY_PATH=$(dirname "$(find "$1" -name libprobeprof.so)") ./count cycles >out 2>err
    # The firmware runs at 8 MHz.
    expect_text out '^cycles +(about )?[0-9]{7,8} \(counted 100%'
    by-static/sample "$ELF" >out 2>err
    expect_text out '^[0-9.]+ s  [a-z_A-Z]+\+0x[0-9a-f]+  .*\.[ch]:[0-9]+$'
    expect_json run.json '.samples.total > 100'
    expect_target_left_alone
}

test_this_build_works_under_any_prefix() {
    local sanitizers
    sanitizers=$(sed -n 's/^PP_SANITIZE:STRING=\(..*\)/-fsanitize=\1/p' "$BUILD_DIR/CMakeCache.txt")
    DESTDIR=$PWD/root quietly cmake --install "$BUILD_DIR" --prefix /opt/tools
    expect_files root/opt/tools
    expect_demo root/opt/tools/bin/probeprof
    build_examples "$PWD/root/opt/tools" ${sanitizers:+"$sanitizers"}
    run_examples "$PWD/root/opt/tools"
}

# Every library that an installed program needs must come from a package in Depends, or from this one.
expect_dependencies() {
    local deb=$1 root=$2 library path owner
    dpkg-deb -f "$deb" Depends | tee depends
    expect_text depends 'openocd'
    dpkg-checkbuilddeps -I -d "$(cat depends)" /dev/null || fail "this computer does not satisfy Depends"
    for library in $(readelf -d "$root"/usr/bin/* "$(find "$root" -name libprobeprof.so)" |
        sed -n 's/.*NEEDED.*\[\(.*\)\]/\1/p' | sort -u); do
        path=$(dpkg-query -S "*/$(cc -print-multiarch)/$library" | head -n 1)
        owner=${path%%:*}
        grep -Eq "(^|, )${owner//+/\\+}( |,|$)" depends || fail "$library is in $owner, which Depends lacks"
    done
}

test_a_clone_and_its_package_run_elsewhere() {
    [[ -n ${PP_FULL_TESTS:-} ]] || skip "runs only with PP_FULL_TESTS=1"
    git -C "$SOURCE_DIR" rev-parse HEAD >/dev/null 2>&1 || skip "the sources are not in a git repository"
    command -v dpkg-shlibdeps >/dev/null || skip "dpkg-dev is not installed"
    quietly git clone "$SOURCE_DIR" clone
    # Unoptimised, to be quick. First without the virtual board.
    quietly cmake -S clone -B clone/build -G Ninja -DCMAKE_BUILD_TYPE=None -DPP_SIM=OFF
    ! grep -Ei '=.*(unicorn|arm-none-eabi|powerpc)' clone/build/CMakeCache.txt ||
        fail "the product needs the board's tools"
    quietly cmake --build clone/build -j "$(nproc)"
    PROBEPROF=clone/build/probeprof expect_status 1 demo
    expect_text err 'virtual board'
    DEBFULLNAME=Builder DEBEMAIL=builder@example.org quietly cmake -S clone -B clone/build -DPP_SIM=ON
    quietly cmake --build clone/build -j "$(nproc)"
    expect_demo clone/build/probeprof

    quietly cpack --config clone/build/CPackConfig.cmake -D CPACK_DEBIAN_COMPRESSION_TYPE=zstd -B package
    [[ -z ${PP_KEEP_PACKAGE:-} ]] || cp package/probeprof_*.deb "$PP_KEEP_PACKAGE"
    dpkg-deb -f package/probeprof_*.deb Maintainer >out
    expect_text out '^Builder <builder@example.org>$'
    rm -rf clone
    dpkg-deb -x package/probeprof_*.deb root
    expect_files root/usr
    expect_dependencies package/probeprof_*.deb root
    expect_demo root/usr/bin/probeprof
    build_examples "$PWD/root/usr"
    run_examples "$PWD/root/usr"
}

# completions WORD...: what bash offers for the last word, on one line.
completions() {
    bash -c 'source completion; COMP_WORDS=(probeprof "$@"); COMP_CWORD=$#; _probeprof; echo "${COMPREPLY[*]}"' - "$@"
}

expect_completions() {
    local wanted=$1 got
    shift
    got=$(completions "$@")
    [[ $got == "$wanted" ]] || fail "'$*' completes to '$got', not '$wanted'"
}

test_the_man_page_and_completion_have_every_option() {
    local command option
    "$PROBEPROF" help bash >completion
    "$PROBEPROF" help zsh >_probeprof
    "$PROBEPROF" help man >page.1
    groff -man -ww -Tascii -P-cbou -rLL=200n page.1 >page 2>err
    [[ ! -s err ]] || fail "groff has warnings"
    zsh -n _probeprof
    for command in $(completions help '' | sed 's/ man bash zsh$//'); do
        expect_text page "^ +probeprof $command "
        "$PROBEPROF" "$command" --help | sed -n 's/^  \(-., \|    \)\(--[a-z-]*\).*/\2/p' >options
        expect_completions "$(xargs <options)" "$command" --
        while read -r option; do
            expect_text page "^ +(-., )?$option( |$)"
            expect_text _probeprof "'\*$option=?\["
        done <options
    done
    touch 'my app.elf'
    expect_completions 'record report' re
    expect_completions 'my app.elf' record --elf my
    expect_completions json report --format js
    expect_completions pcsr --method = pc
    expect_completions rp2040 stat --target rp20
    expect_completions probes list pr
    expect_completions '' record --duration ''
}

run_test "$@"
