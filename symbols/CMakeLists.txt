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
        variables.c
        vectors.c
    LINK pp_base PkgConfig::LIBDW PkgConfig::CAPSTONE ${IBERTY_LIBRARY})
