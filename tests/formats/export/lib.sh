# shellcheck shell=bash
# Shared by the tests that open each export in the program that it is meant for. Most of those accept a wrong
# file without a word, so what they show is compared with the JSON report.
HERE=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
# shellcheck source=../../system/lib.sh
source "$HERE/../../system/lib.sh"
unset DEBUGINFOD_URLS
export LC_ALL=C.UTF-8

needs_full_run() {
    [[ ${PP_FULL_TESTS:-} ]] || skip "needs $1, which scripts/test --full installs"
}

# build_firmware ELF [arm|ppc]
build_firmware() {
    local compiler=(arm-none-eabi-gcc -mcpu=cortex-m3 -mthumb)
    [[ ${2:-arm} == arm ]] || compiler=(powerpc-linux-gnu-gcc -static -fno-pie -no-pie -msdata=none "-Wl,--build-id=none" -fno-asynchronous-unwind-tables)
    touch ram.ld order.ld
    "${compiler[@]}" -O2 -g -ffunction-sections -nostdlib -T "$HERE/firmware/program.ld" "$HERE/firmware/program.c" -o "$1"
}

give_awkward_names() {
    arm-none-eabi-objcopy --redefine-sym 'awkward_tag=</script>"a|b";`c` \ 12' --redefine-sym 'awkward_formula=+SUM(1,2)' \
        --redefine-sym $'awkward_lines=(1) two\nlines' app.elf
    # objcopy cannot put a leading = in a name.
    sed -i 's/+SUM(1,2)/=SUM(1,2)/' app.elf
}

# make_run [WORD...]: makes app.elf unless it is there, run.ppr as scripted_run.c describes, and report.json.
make_run() {
    [[ -f app.elf ]] || { build_firmware app.elf && give_awkward_names; }
    "$BUILD_DIR/tests/formats/export/scripted_run" app.elf run.ppr "$@"
    export_as report.json
}

# export_as FILE [OPTION...]: of run.ppr, in the format that the name asks for.
export_as() {
    expect_status 0 report run.ppr -o "$@"
}

# add_up: sums lines of NAME<tab>COUNT by name, and leaves out those that come to 0.
add_up() {
    awk -F '\t' '{ sum[$1] += $2 } END { for (name in sum) if (sum[name]) printf "%s\t%d\n", name, sum[name] }' | sort
}

# expect_counts WHAT FILTER: the input's lines add up like the [name, count] pairs that jq makes of report.json.
expect_counts() {
    add_up >shown
    jq -r "$2"' | "\(.[0])\t\(.[1])"' report.json | add_up >reported
    [[ -s reported ]] || fail "the report has no $1"
    diff reported shown || fail "$1 differ from the report's"
    echo "$1: $(wc -l <shown) names and $(cut -f 2 shown | paste -s -d + | xargs -I SUM bash -c 'echo $((SUM))') in all agree"
}

export FUNCTIONS='(.functions[] | [.name, .samples])'
export SAMPLES="($FUNCTIONS, [\"[sleep]\", .samples.sleep], [\"[unknown]\", .samples.unknown])"
export TASKS='(.tasks[] | [.name, .samples])'
export HANDLERS='(.exceptions[] | [.name, .count])'
export STACK_TOTALS='(.call_stacks[].functions[] | [.name, .total.samples])'
