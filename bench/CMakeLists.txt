# A project of its own, built by scripts/bench: optimised, with no sanitizers.
cmake_minimum_required(VERSION 3.18)
project(probeprof_bench LANGUAGES C)

set(CMAKE_C_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(PP_SIM OFF CACHE BOOL "")
add_subdirectory(.. probeprof EXCLUDE_FROM_ALL)

add_executable(measure measure.c)
target_link_libraries(measure PRIVATE pp_settings)

add_executable(make_streams make_streams.c ../tests/protocols/streams.c)
target_link_libraries(make_streams PRIVATE pp_formats m)

add_executable(import_files import_files.c
    ../tests/formats/wave_files.c ../tests/protocols/streams.c ../tests/protocols/waves.c)
target_link_libraries(import_files PRIVATE pp_formats)

add_executable(made_up_run ../tests/html/made_up_run.c)
target_link_libraries(made_up_run PRIVATE pp_formats m)
