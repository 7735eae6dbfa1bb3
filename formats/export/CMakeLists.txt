pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET GLOBAL jansson)

pp_library(pp_export
    SOURCES
        formats.c
        json.c
        text.c
    LINK pp_profile PkgConfig::JANSSON)
