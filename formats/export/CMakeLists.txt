pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET GLOBAL jansson)

pp_library(pp_export
    SOURCES
        formats.c
        json.c
        json_exceptions.c
        json_itm.c
        text.c
        text_exceptions.c
        text_itm.c
    LINK pp_profile PkgConfig::JANSSON)
