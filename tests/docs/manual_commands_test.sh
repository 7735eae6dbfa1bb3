#!/usr/bin/env bash
# Takes the commands out of the README and the manual, and runs them on the virtual board, a block at a time.
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"
# shellcheck source=desk.sh
source "$HERE/desk.sh"

BASICS='getting-started|commands|live-view|extending'
E200='e200'
AM275X='am275x'
FEATURES='interrupts|tasks-and-variables|stacks-and-branches|counters'
FILES='captures|exports|html-report|spans|json|ci|elf-files'

# With these a run ends well, though it has not done what its page says.
LETDOWNS='no_tasks|no_variable|no_stacks|no_branches|no_exceptions|no_itm_port|not_counted|elf_mismatch'

# why_not_run COMMAND
why_not_run() {
    local row
    while read -r row; do
        [[ $1 =~ ${row%% => *} ]] && echo "${row#* => }" && return
    done < <(rows not-run.txt)
    return 1
}

# expect_not_stale COMMAND: the little that can be checked without running it.
expect_not_stale() {
    local word
    for word in $(grep -Eo '(scripts|bench|\.ci)/[a-z_.-]+' <<<"$1" || true); do
        [[ -e $SOURCE_DIR/$word ]] || fail "there is no $word"
    done
    if [[ $1 =~ (scripts/test|ctest).*\ -R\ \'?([^ \']+) || $1 =~ (build/test/tests/)[a-z/]*/([a-z_]+)_test ]]; then
        ctest --test-dir "$BUILD_DIR/tests" -N -R "${BASH_REMATCH[2]}" >out
        expect_text out 'Test +#'
    fi
}

# with_stand_ins PAGE COMMAND
with_stand_ins() {
    local command name
    command=$(sed -E "$(rows stand-ins.txt | awk -v page="$1" 'page ~ $1 { sub(/^[^ ]+ /, ""); print }')" <<<"$2")
    # No test may reach a port, a device or a folder that is not its own.
    [[ ! $command =~ sudo|localhost|[a-z0-9]:[0-9]{4}|(port|tcp)\ [0-9]|[\ =:]/(dev|etc|tmp|usr)/ ]] ||
        fail "this needs a line in stand-ins.txt or not-run.txt: $command"
    while [[ $command =~ @([A-Z_]+)@ ]]; do
        name=${BASH_REMATCH[1]}
        command=${command//@$name@/${!name:?}}
    done
    echo "$command"
}

# run_command PAGE LINE COMMAND
run_command() {
    local command status=0
    command=$(with_stand_ins "$1" "$3")
    (cd desk && GDB_PORT=${GDB_PORT:-} PATH=$DESK_PATH timeout 60 bash -e -o pipefail -c "$command") \
        >out 2>err </dev/null || status=$?
    [[ $status != 3 || $command != *--alarm* ]] || status=0
    if ((status != 0)) || grep -Eqw "$LETDOWNS" err; then
        echo "FAILED, with status $status: $1:$2: $command"
        tail -n 8 err | cut -c 1-300
        failures=$((failures + 1))
    else
        echo "ran: $1:$2: $3"
    fi
}

# run_block PAGE [LINE COMMAND]...
run_block() {
    local page=$1 reason
    shift
    local block=$* key
    # Prose often repeats a command.
    key="$(board_for "$page" "$block") ${*:2}"
    [[ -z ${seen[$key]:-} ]] || return 0
    seen[$key]=1
    while (($#)); do
        if reason=$(why_not_run "$2"); then
            expect_not_stale "$2"
            echo "not run: $page:$1: $2 ($reason)"
        else
            [[ -d desk ]] || set_up_desk "$page" "$block"
            run_command "$page" "$1" "$2"
        fi
        shift 2
    done
    clear_desk
}

# run_pages GREP_ARGUMENT...: those pages whose paths match.
run_pages() {
    local page line begins command block failures=0 tool
    local -A seen=()
    for tool in sigrok-cli perf man; do
        command -v "$tool" >/dev/null || [[ ${PP_FULL_TESTS:-} ]] || skip "needs $tool, which scripts/test --full installs"
    done
    set_up_programs
    for page in $(pages | grep -E "$@"); do
        block=()
        while IFS=$'\t' read -r line begins command; do
            if ((begins && ${#block[@]})); then
                run_block "$page" "${block[@]}"
                block=()
            fi
            block+=("$line" "$command")
        done < <(awk -f "$HERE/commands.awk" "$SOURCE_DIR/$page")
        ((${#block[@]} == 0)) || run_block "$page" "${block[@]}"
    done
    ((${#seen[@]})) || fail "no command was found"
    rm -f out err board.log openocd.log
    ((failures == 0)) || fail "$failures of the commands"
}

test_of_the_basics() {
    run_pages "/($BASICS)\.md"
}

test_of_the_e200() {
    run_pages "$E200"
}

test_of_the_am275x() {
    run_pages "$AM275X"
}

test_of_the_features() {
    run_pages "/($FEATURES)\.md"
}

test_on_files() {
    run_pages "/($FILES)\.md"
}

test_of_all_other_pages() {
    run_pages -v "$E200|$AM275X|/($BASICS|$FEATURES|$FILES)\.md"
}

run_test "$@"
