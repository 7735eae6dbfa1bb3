# Prints the commands of a Markdown page, as: line number, 1 if it begins a block, and the command, with tabs between.
# They are every line of an `sh` block; and in a plain block or a `span`, what follows a prompt or names a program.
BEGIN {
    program = "^([A-Z_]+=[^ ]+ +)*(probeprof[a-z-]* |(\\./)?(scripts|bench|\\.ci)/[a-z_-]+(\\.sh)?( |$)|build/[^ ]+ |" \
        "build/test/tests/|source <|(sudo|cmake|cpack|ctest|ninja|openocd|perf|node|jq|grep|objcopy|pkg-config|" \
        "sigrok-cli|gdb-multiarch|arm-none-eabi-[a-z]+) )"
}

function show(command, begins) {
    sub(/[ \t]+# .*/, "", command)
    gsub(/  +/, " ", command)
    if (command !~ /^ *(#|$)/)
        printf "%d\t%d\t%s\n", start, begins, command
}

/^ *```/ {
    if (at_gdb_prompt != "")
        show("at_gdb_prompt" at_gdb_prompt, 1)
    at_gdb_prompt = ""
    fenced = !fenced
    language = $1
    sub(/```/, "", language)
    is_first = 1
    next
}

{
    if (held == "")
        start = FNR
    text = held $0
    held = ""
}

fenced && language != "" && language != "sh" { next }

fenced {
    sub(/^ +/, "", text)
    if (sub(/\\$/, "", text)) {
        held = text
    } else if (sub(/^\(gdb\) /, "", text)) {
        at_gdb_prompt = at_gdb_prompt " '" text "'"
    } else if (sub(/^\$ /, "", text) || language == "sh" || (text ~ program && $0 !~ /^ probeprof  /)) {
        show(text, is_first)
        is_first = 0
    }
    next
}

{
    count = split(text, parts, "`")
    if (count % 2 == 0 && $0 != "") {
        held = text " "
        next
    }
    for (i = 2; i < count; i += 2) {
        gsub(/\\\|/, "|", parts[i])
        # The tables of what only silicon can settle leave out the program's name.
        if (parts[i] ~ program || (text ~ /^\|/ && FILENAME ~ /am275x/ && parts[i] ~ /^(stat|doctor)( |$)/))
            show(parts[i], 1)
    }
}
