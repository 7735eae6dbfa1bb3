#!/usr/bin/env bash
# What the README and the manual refer to exists, and what the program has is in them.
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

# prose PAGE: without its listings.
prose() {
    awk '/^ *```/ { fenced = !fenced; next } !fenced' "$SOURCE_DIR/$1"
}

# anchors PAGE: as GitHub makes them of its headings.
anchors() {
    prose "$1" | sed -nE '/^#+ /{ s/^#+ //; s/[^[:alnum:] _-]//g; s/ /-/g; s/.*/\L&/p }'
}

links() {
    prose "$1" | grep -Eo '\]\([^) ]+\)' | sed 's/^](//; s/)$//' | grep -v '^https\?:' || true
}

# expect_none WHAT: the input, which lists faults, is empty.
expect_none() {
    ! grep . || fail "$1"
}

test_links_resolve() {
    local page link file
    for page in $(pages); do
        for link in $(links "$page"); do
            file=$(dirname "$page")/${link%%#*}
            [[ $link != '#'* ]] || file=$page
            [[ -e $SOURCE_DIR/$file && ($link != *'#'* || $'\n'$(anchors "$file")$'\n' == *$'\n'"${link#*#}"$'\n'*) ]] ||
                echo "$page: $link"
        done
    done | expect_none "those links lead nowhere"
}

test_the_index_has_every_page() {
    comm -23 <(pages | grep -v README.md) <(links README.md | sort -u) | expect_none "the README does not list those"
}

# Also the pages that the code and its messages name. A word in capitals is a placeholder.
test_named_files_exist() {
    local page path folders=(api base bench configs formats probe profile protocols scripts sim symbols targets tests ui)
    {
        for page in $(pages); do
            prose "$page"
        done | grep -Po "\`\K($(IFS='|' && echo "${folders[*]}"))/[\w./-]*(?=\`)"
        (cd "$SOURCE_DIR" && grep -rhoP '\bdocs/[\w/-]+\.md' "${folders[@]}")
    } | grep -Ev '[A-Z]{3}' | sort -u >paths
    expect_text paths docs/chips.md
    while read -r path; do
        [[ -e $SOURCE_DIR/$path ]] || echo "$path"
    done <paths | expect_none "there are no such files"
}

test_the_page_of_commands_has_every_command_and_option() {
    local command
    "$PROBEPROF" --help | sed -En 's/^  ([a-z]+)  .*/\1/p' >commands
    expect_text commands '^record$'
    while read -r command; do
        expect_text "$SOURCE_DIR/docs/commands.md" "\`(probeprof )?${command}[ \`]"
        "$PROBEPROF" "$command" --help | sed -En 's/^  (-., |    )(--[a-z-]*).*/\2/p' >>options
    done <commands
    diff <({ cat options && echo --version; } | sort -u) \
        <(grep -Po '[` ]\K--[a-z][a-z-]*' "$SOURCE_DIR/docs/commands.md" | sort -u) ||
        fail "the program's options (<) and the page's (>) differ"
}

test_listings_in_c_compile() {
    local page
    for page in $(pages); do save_listings "$page"; done
    cc -std=gnu17 -fsyntax-only -Wall -Wextra -Wconversion -Werror -I "$SOURCE_DIR" ./*.c
}

run_test "$@"
