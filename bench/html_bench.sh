#!/usr/bin/env bash
# The HTML report of 10 million samples, and of the longest part of them that it does not summarise.
# Arguments: the programs probeprof and made_up_run.
set -euo pipefail
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

"$2" long "$folder/run.ppr"
TIMEFORMAT='written in %R s (%U s of CPU)'
time "$1" report "$folder/run.ppr" -o "$folder/10M-samples.html" 2>/dev/null
"$1" report "$folder/run.ppr" --to 100s -o "$folder/1M-samples.html" 2>/dev/null
node "$(dirname "$0")/html_bench.mjs" "$folder/10M-samples.html" "$folder/1M-samples.html"
