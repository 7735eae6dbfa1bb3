pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)

pp_library(pp_formats
    SOURCES
        input.c
        input_kind.c
        input_stream.c
        recording.c
        recording_chunk.c
        recording_events.c
        recording_fields.c
        recording_names.c
        recording_read.c
        recording_state.c
        import/elf_fit.c
        import/swo.c
    LINK pp_base pp_protocols pp_symbols PkgConfig::ZSTD)

add_subdirectory(export)
