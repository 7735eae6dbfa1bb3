#!/usr/bin/env bash
# make_firmware.sh FUNCTIONS FILE.elf: compiles a Cortex-M3 firmware with so many functions, 50 to a source file.
# Each has a loop, a branch, inlined calls and a call, and is about 50 instructions long. It is never run.
set -euo pipefail

functions=$1 elf=$(realpath -m "$2")
sources=$elf.sources
mkdir -p "$sources"
cd "$sources"

cat >shared.h <<'EOF'
struct state { unsigned history[16], gain, limit; };
extern volatile unsigned port[64];
static inline __attribute__((always_inline)) unsigned clamp(unsigned value, unsigned limit)
{
    return value > limit ? limit : value;
}
static inline __attribute__((always_inline)) unsigned filter(struct state *state, unsigned tap, unsigned value)
{
    state->history[tap & 15] += value;
    return clamp(value * state->gain, state->limit);
}
EOF
awk -v functions="$functions" 'BEGIN {
    for (f = 0; f < functions; f++) {
        if (f % 50 == 0) {
            close(file)
            file = sprintf("unit%04d.c", f / 50)
            print "#include \"shared.h\"" >file
        }
        callee = (f * 7919 + 1237) % functions
        printf "unsigned work%d(struct state *, unsigned);\n", callee >file
        printf "unsigned work%d(struct state *state, unsigned count)\n{\n    unsigned sum = %d;\n", f, f >file
        print "    for (unsigned i = 0; i < count; i++) {" >file
        for (step = 0; step <= f * 31 % 5; step++)
            printf "        sum ^= filter(state, i + %d, port[%d]) << %d;\n", step, (f + step) % 64, f % 13 >file
        printf "    }\n    if (sum & %d)\n        sum += work%d(state, count / 2);\n", f % 255 + 1, callee >file
        print "    return sum;\n}" >file
    }
    print "volatile unsigned port[64];" >file
}'
cpu=(-mcpu=cortex-m3 -mthumb)
printf '%s\n' unit*.c | xargs -n 10 -P "$(nproc)" arm-none-eabi-gcc "${cpu[@]}" -O1 -g -c
arm-none-eabi-gcc "${cpu[@]}" -nostdlib -Wl,-Ttext=0x08000000,-Tbss=0x20000000,--entry=work0 unit*.o -o "$elf"
rm unit*.o
