# shellcheck shell=bash
# Shared by the tests of the README and the manual.
HERE=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
# shellcheck source=../system/lib.sh
source "$HERE/../system/lib.sh"

# pages: their paths from the top of the tree.
pages() {
    (cd "$SOURCE_DIR" && find README.md docs -name '*.md' | sort)
}

# save_listings PAGE: writes each listing whose first line is a comment with a file's name, such as `# my.ini`.
save_listings() {
    awk '/^```/ { fenced = !fenced; is_first = fenced; file = ""; next }
        is_first && /^(#|\/\*) [a-z_0-9]+\.[a-z]+(:|$)/ { file = $2; sub(/:/, "", file) }
        { is_first = 0 }
        file != "" { print >file }' "$SOURCE_DIR/$1"
}

# rows FILE: the lines of a table in this folder, without its comments.
rows() {
    grep -Ev '^(#|$)' "$HERE/$1"
}
