# Builds both examples against an installed libprobeprof:  cmake -S . -B build && cmake --build build
cmake_minimum_required(VERSION 3.18)
project(probeprof_examples LANGUAGES C)

if(NOT TARGET probeprof::probeprof)
    find_package(probeprof 0.1 REQUIRED)
endif()
set(PROBEPROF_LIBRARY probeprof::probeprof CACHE STRING "probeprof::probeprof, or probeprof::static")

foreach(example count sample)
    add_executable(${example} ${example}.c)
    # Only the project's own build has pp_settings: its warnings and sanitizers.
    target_link_libraries(${example} PRIVATE ${PROBEPROF_LIBRARY} $<TARGET_NAME_IF_EXISTS:pp_settings>)
endforeach()
