add_subdirectory(tui)

add_library(pp_cli STATIC
    cli/arguments.c
    cli/check.c
    cli/completion.c
    cli/demo.c
    cli/diff.c
    cli/doctor.c
    cli/enable.c
    cli/follow.c
    cli/guard.c
    cli/list.c
    cli/manual.c
    cli/option_table.c
    cli/output.c
    cli/progress.c
    cli/project_file.c
    cli/record.c
    cli/report.c
    cli/stat.c
    cli/stored_run.c
    cli/top.c
    cli/unattended.c)
target_link_libraries(pp_cli PUBLIC pp_api pp_export pp_tui)
target_compile_definitions(pp_cli PUBLIC PP_VERSION="${PROJECT_VERSION}")

add_executable(probeprof cli/main.c)
target_link_libraries(probeprof PRIVATE pp_cli)
set_target_properties(probeprof PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
