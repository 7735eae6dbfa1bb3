pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET GLOBAL jansson)

pp_library(pp_export
    SOURCES
        counts_json.c
        counts_text.c
        csv.c
        formats.c
        json.c
        json_exceptions.c
        json_itm.c
        run.c
        text.c
        text_exceptions.c
        text_itm.c
    LINK pp_profile PkgConfig::JANSSON)
