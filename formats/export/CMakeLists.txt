pp_library(pp_export
    SOURCES
        check.c
        counts_json.c
        counts_text.c
        csv.c
        diff_json.c
        diff_text.c
        formats.c
        json.c
        json_exceptions.c
        json_flow.c
        json_itm.c
        run.c
        json_tasks.c
        json_units.c
        json_variables.c
        text.c
        text_exceptions.c
        text_flow.c
        text_itm.c
        text_tasks.c
        text_units.c
        text_variables.c
    LINK pp_profile PkgConfig::JANSSON)

include(html/html.cmake)
# The formats of other tools.
target_sources(pp_export PRIVATE
    callgrind.c chrome.c counts_csv.c events.c folded.c gmon.c happenings.c ld.c markdown.c needs.c paths.c perf.c
    pprof.c roster.c tables.c time_order.c vcd.c)
