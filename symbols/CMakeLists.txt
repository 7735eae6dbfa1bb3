pkg_check_modules(LIBDW REQUIRED IMPORTED_TARGET libdw libelf)
pkg_check_modules(CAPSTONE REQUIRED IMPORTED_TARGET capstone)
find_library(IBERTY_LIBRARY iberty REQUIRED)

pp_library(pp_symbols
    SOURCES
        by_name.c
        code_map.c
        data_types.c
        debug_info.c
        disassembly.c
        elf_check.c
        elf_contents.c
    elf_file.c
        functions.c
        line_header.c
        line_program.c
        names.c
        scopes.c
        search.c
        segment_list.c
        source_path.c
        source_text.c
        sources.c
        symbols.c
        unwind.c
        unwind_cfi.c
        unwind_code.c
        unwind_exidx.c
        variables.c
        vectors.c
    LINK pp_base PkgConfig::LIBDW PkgConfig::CAPSTONE ${IBERTY_LIBRARY})

# libopcodes has no stable interface, and its file's name changes with each release. So the one that goes with
# the headers is loaded when it is needed, and probeprof still starts once it has gone.
option(PP_VLE "Disassemble VLE with libopcodes (GPL-3.0-or-later), if it is installed" ON)
include(CheckCSourceCompiles)
find_library(OPCODES_LIBRARY NAMES opcodes-multiarch opcodes)
check_c_source_compiles("#define PACKAGE\n#include <dis-asm.h>\nint main(void) { return dis_style_text; }"
    PP_HAS_STYLED_OPCODES)
if(PP_VLE AND OPCODES_LIBRARY MATCHES "[.]so$" AND PP_HAS_STYLED_OPCODES)
    file(REAL_PATH ${OPCODES_LIBRARY} opcodes_file)
    target_sources(pp_symbols PRIVATE vle.c)
    target_compile_definitions(pp_symbols PUBLIC PP_OPCODES_FILE="${opcodes_file}")
else()
    message(STATUS "Without libopcodes 2.39 or later, VLE code is listed as numbers")
endif()
