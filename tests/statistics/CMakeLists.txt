pp_library(tape_probe SOURCES tape_probe.c LINK pp_probe sim_board)

pp_test(tick_meter LINK pp_targets)

pp_test(cut_run LINK tape_probe pp_targets)
sim_use_tapes(cut_run_test tick-72)

pp_test(task_figures LINK tape_probe sim_live pp_targets pp_profile)
add_dependencies(task_figures_test firmware)

foreach(name gate_figures periodic_figures sleep_and_loss_figures)
    pp_test(${name} SOURCES trial.c LINK tape_probe pp_targets pp_profile)
endforeach()
sim_use_tapes(gate_figures_test tick-64 tick-72 tick-64-slower loop1024 demo steady-72-slower steady-72-nudged)
sim_use_tapes(periodic_figures_test tick-64 tick-72 loop1024 demo)
sim_use_tapes(sleep_and_loss_figures_test sleepy sleepy-bursts steady-72)

# A tape played in a loop is periodic firmware, so the load without a period needs one as long as a run.
set(long_tape ${PROJECT_BINARY_DIR}/tapes/steady-72-long.tape)
set(elf ${PROJECT_BINARY_DIR}/firmware/steady-72.elf)
add_custom_command(OUTPUT ${long_tape}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${PROJECT_BINARY_DIR}/tapes
    COMMAND probeprof-sim --write-tape ${long_tape} --seconds 10 ${elf}
    DEPENDS probeprof-sim firmware ${elf}
    VERBATIM)
add_custom_target(tape-steady-72-long DEPENDS ${long_tape})
add_dependencies(gate_figures_test tape-steady-72-long)
add_dependencies(periodic_figures_test tape-steady-72-long)
