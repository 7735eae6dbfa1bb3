# Run with cmake -P: writes OUTPUT, a C file that defines SYMBOL as a table of the FILES, ended by a zero entry.
set(arrays "")
set(entries "")
set(index 0)
foreach(path IN LISTS FILES)
    get_filename_component(name "${path}" NAME_WE)
    file(READ "${path}" bytes HEX)
    string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${bytes}")
    string(APPEND arrays "static const char file_${index}[] = {${bytes}0};\n")
    string(APPEND entries "    {\"${name}\", file_${index}, sizeof file_${index} - 1},\n")
    math(EXPR index "${index} + 1")
endforeach()
file(WRITE "${OUTPUT}"
    "#include \"base/embedded.h\"\n${arrays}const struct pp_embedded_file ${SYMBOL}[] = {\n${entries}    {0},\n};\n")
