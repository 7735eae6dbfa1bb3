pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET GLOBAL jansson)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(ZIP REQUIRED IMPORTED_TARGET libzip)
pkg_check_modules(ISAL REQUIRED IMPORTED_TARGET libisal)

pp_library(pp_formats
    SOURCES
        input.c
        input_kind.c
        input_stream.c
        import/annotations.c
        import/archive.c
        import/cells.c
        import/channels.c
        import/dsview.c
        import/dsview_rows.c
        import/dsview_text.c
        import/elf_fit.c
        import/imported.c
        import/inflater.c
        import/level_csv.c
        import/orbflow.c
        import/pc_list.c
        import/saleae.c
        import/session_header.c
        import/sigrok.c
        import/sigrok_text.c
        import/spans/chrome.c
        import/spans/chrome_event.c
        import/spans/gem5.c
        import/spans/json_text.c
        import/spans/pairing.c
        import/spans/placing.c
        import/spans/sorter.c
        import/spans/span_import.c
        import/swo.c
        import/swo_pin.c
        import/text_lines.c
        import/trace_import.c
        import/uart_csv.c
        import/vcd.c
        recording/chunk.c
        recording/events.c
        recording/fields.c
        recording/names.c
        recording/read.c
        recording/state.c
        recording/write.c
    LINK pp_base pp_protocols pp_symbols PkgConfig::JANSSON PkgConfig::ZSTD PkgConfig::ZIP PkgConfig::ISAL)

add_subdirectory(export)
