#!/usr/bin/env bash
# report_bench.sh PROBEPROF TOOLS FOLDER [FLOOR]: the text report of generated SWO, beside its yardsticks.
# TOOLS has measure, make_streams, small.elf and large.elf. The streams go to FOLDER, and take 1.8 GB.
# shellcheck disable=SC2016 # The expressions are jq's.
set -euo pipefail
probeprof=$1 tools=$2 folder=$3 floor=${4:-}

REPEATS=7
FIRST_SECOND_BYTES=200000 # Of SWO at 2 Mbaud.

# report FIRMWARE INPUT [OPTION...]: adds its cost to ours.json.
report() {
    "$tools/measure" "$folder/ours.json" "$probeprof" report "$2" --elf "$tools/$1.elf" "${@:3}" \
        >"$folder/report" 2>"$folder/err" || { cat "$folder/err" >&2 && false; }
}

# show EXPRESSION [JQ_OPTION...]: of the best run of each side, $ours and $theirs. The next figure starts afresh.
show() {
    touch "$folder/theirs.json"
    jq --null-input --raw-output --slurpfile a "$folder/ours.json" --slurpfile b "$folder/theirs.json" "${@:2}" '
        def hundredths: . * 100 | round / 100;
        def ms: "\(.cpu_seconds * 1000 | round) ms";
        ($a | min_by(.cpu_seconds)) as $ours | ($b | min_by(.cpu_seconds)) as $theirs | '"$1"
    rm "$folder/ours.json" "$folder/theirs.json"
}

# samples_reported: from the last text report.
samples_reported() {
    sed -n 's/^Samples *\([0-9,]*\).*/\1/p' "$folder/report" | tr -d ,
}

# speed FIRMWARE STREAM FLOOR_STREAM GOAL. The two take turns, so that they meet the same conditions.
speed() {
    for ((i = 0; i < REPEATS; i++)); do
        [[ -z $floor ]] || "$floor" "$folder/$1-$3.swo" >>"$folder/theirs.json"
        report "$1" "$folder/$1-$2.swo"
    done
    show '"\($name): \($ours | ms)" + if $theirs == null then ""
        elif $theirs.pc_samples + $theirs.sleep_samples != $samples then error("the sample counts differ")
        else ", the floor \($theirs | ms): \($theirs.cpu_seconds / $ours.cpu_seconds | hundredths) (goal \($goal))" end' \
        --arg name "$1 firmware, $2" --arg goal "$4" --argjson samples "$(samples_reported)"
}

first_table() {
    head -c "$FIRST_SECOND_BYTES" "$folder/large-plain.swo" >"$folder/first.swo"
    "$probeprof" report "$folder/first.swo" --elf "$tools/large.elf" --format json 2>/dev/null |
        jq '.pcs[].address' | xargs printf '%x\n' >"$folder/addresses"
    for ((i = 0; i < REPEATS; i++)); do
        "$tools/measure" "$folder/theirs.json" arm-none-eabi-addr2line -f -i -e "$tools/large.elf" \
            <"$folder/addresses" >"$folder/lines"
        report large "$folder/first.swo"
    done
    show '"first table: \($ours | ms), addr2line on \($count) addresses \($theirs | ms):"
        + " \($ours.cpu_seconds / $theirs.cpu_seconds | hundredths) of its time (goal 0.25)"' \
        --arg count "$(wc -l <"$folder/addresses")"
}

recording_size() {
    report small "$folder/small-plain.swo" -o "$folder/run.ppr"
    local samples entropy
    samples=$(samples_reported)
    entropy=$("$probeprof" report "$folder/run.ppr" --format json 2>/dev/null |
        jq '.samples.total as $all | [.samples.sleep, .pcs[].samples | . / $all | -. * log2 / 8] | add')
    show '"recording: \($bytes / $samples | hundredths) bytes a sample (goal 2.5; the entropy is \($entropy | hundredths))"' \
        --argjson bytes "$(wc -c <"$folder/run.ppr")" --argjson samples "$samples" --argjson entropy "$entropy"
}

# longer_run FIRMWARE
longer_run() {
    "$tools/make_streams" "$tools/$1.elf" "$folder/long" 1000
    for _ in 1 2 3; do report "$1" "$folder/$1-plain.swo"; done
    mv "$folder/ours.json" "$folder/theirs.json"
    for _ in 1 2 3; do report "$1" "$folder/long-plain.swo"; done
    rm "$folder/long-plain.swo"
    show '"\($name) firmware, ten times as long: \($ours.cpu_seconds / $theirs.cpu_seconds | hundredths) times the time"
        + " (goal 11), \($ours.peak_mb) MB against \($theirs.peak_mb) (goal: within 10%, and under 64)"' --arg name "$1"
}

"$tools/make_streams" "$tools/small.elf" "$folder/small"
"$tools/make_streams" "$tools/large.elf" "$folder/large" 100
speed small plain plain 0.5
speed large plain plain 0.33
speed small exceptions exceptions 0.25
speed small stamped stamped 0.25
speed small framed plain 0.2
first_table
recording_size
longer_run small
longer_run large
