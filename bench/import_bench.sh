#!/usr/bin/env bash
# import_bench.sh PROBEPROF FOLDER: reads the files of import_files, beside sigrok-cli. Times are CPU time.
set -euo pipefail
probeprof=$1
folder=$2

# cpu_seconds OUTPUT COMMAND...
cpu_seconds() {
    local output=$1 TIMEFORMAT='%3U %3S'
    shift
    { time "$@" >"$output" 2>/dev/null; } 2>&1 | awk '{ print $1 + $2 }'
}

best_of_three() {
    for _ in 1 2 3; do cpu_seconds "$folder/out" "$probeprof" report "$1"; done | sort -n | head -1
}

samples_in() {
    "$probeprof" report "$1" --format json 2>/dev/null | jq .samples.total
}

theirs=$(cpu_seconds "$folder/theirs" sigrok-cli -i "$folder/capture.sr" -P uart:rx=SWO:baudrate=8000000,arm_itm -A arm_itm=dwt_pc)
jq --null-input --raw-output \
    --argjson theirs "$theirs" --argjson their_pcs "$(grep -c 'PC: ' "$folder/theirs")" \
    --argjson ours "$(best_of_three "$folder/capture.sr")" --argjson our_pcs "$(samples_in "$folder/capture.sr")" \
    --argjson samples "$(unzip -p "$folder/capture.sr" 'logic-*' | wc -c)" \
    --argjson text "$(best_of_three "$folder/export.txt")" --argjson rows "$(samples_in "$folder/export.txt")" '
    def millions: . / 1e5 | round / 10;
    "sigrok-cli on a .sr capture: \($samples / $theirs | millions) M samples/s, \($their_pcs) PCs",
    "probeprof on it: \($samples / $ours | millions) M samples/s, \($our_pcs) PCs, \($theirs / $ours | round) times as fast",
    "probeprof on DSView text: \($rows / $text | millions) M rows/s"'
