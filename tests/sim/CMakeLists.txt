add_library(sim_rig STATIC rig.c)
target_link_libraries(sim_rig PUBLIC pp_settings PkgConfig::CMOCKA)
sim_use_tapes(sim_rig steady-72 tick-64 tick-72 loop1024 sleepy sleepy-bursts takes-pin)

foreach(name sim_audit sim_dap sim_faults sim_tape sim_trace)
    pp_test(${name} LINK sim_rig)
    sim_use_tapes(${name}_test)
endforeach()

add_subdirectory(k3)

pkg_check_modules(SIM_TEST_JANSSON REQUIRED IMPORTED_TARGET jansson)
foreach(name sim_captures sim_faces)
    pp_test(${name} SOURCES live_rig.c LINK sim_rig sim_live)
    add_dependencies(${name}_test firmware)
endforeach()

pp_test(sim_program SOURCES live_board.c LINK PkgConfig::SIM_TEST_JANSSON m)
target_compile_definitions(sim_program_test PRIVATE SIM_PROGRAM="$<TARGET_FILE:probeprof-sim>")
add_dependencies(sim_program_test probeprof-sim firmware)

set(script ${CMAKE_CURRENT_SOURCE_DIR}/sim_openocd_test.sh)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${script})
file(STRINGS ${script} definitions REGEX "^test_")
list(TRANSFORM definitions REPLACE "^test_([a-z0-9_]+).*" "\\1")
foreach(name IN LISTS definitions)
    add_test(NAME sim_openocd.${name} COMMAND bash ${script} test_${name})
    set_tests_properties(sim_openocd.${name} PROPERTIES ENVIRONMENT PP_BUILD_DIR=${PROJECT_BINARY_DIR} TIMEOUT 60)
endforeach()
