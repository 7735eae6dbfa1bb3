add_library(sim_rig STATIC rig.c)
target_link_libraries(sim_rig PUBLIC pp_settings PkgConfig::CMOCKA)
sim_use_tapes(sim_rig steady-72 tick-64 tick-72 loop1024 sleepy sleepy-bursts takes-pin)

foreach(name sim_audit sim_dap sim_faults sim_tape sim_trace)
    pp_test(${name} LINK sim_rig)
    sim_use_tapes(${name}_test)
endforeach()

pkg_check_modules(SIM_TEST_JANSSON REQUIRED IMPORTED_TARGET jansson)
pp_test(sim_program SOURCES live_board.c LINK PkgConfig::SIM_TEST_JANSSON m)
target_compile_definitions(sim_program_test PRIVATE SIM_PROGRAM="$<TARGET_FILE:probeprof-sim>")
add_dependencies(sim_program_test probeprof-sim firmware)
