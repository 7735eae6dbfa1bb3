#!/usr/bin/env bash
# shell.sh FOLDER COMMAND...: stands in for the user's shell in a tmux pane. It runs the command as a job,
# and leaves in FOLDER its process id, its status, and the terminal's modes before and after.
folder=$1
shift
set -m
trap : INT HUP
stty -g >"$folder/modes-before"
echo "before the view"
(
    echo "$BASHPID" >"$folder/pid"
    exec "$@"
)
status=$?
if [[ $status == $((128 + $(kill -l TSTP))) ]]; then
    stty -g >"$folder/modes-after"
    read -r -p "suspended; Enter continues"
    fg
    status=$?
fi
stty -g >"$folder/modes-after"
echo "$status" >"$folder/status"
echo "after the view"
exec cat
