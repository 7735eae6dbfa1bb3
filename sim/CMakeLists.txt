pkg_check_modules(SIM_LIBRARIES REQUIRED IMPORTED_TARGET unicorn libelf jansson)

# The board without Unicorn, for tests that replay a tape on their own clock.
add_library(sim_board STATIC
    board.c faults.c guest.c support.c
    chip/audit.c chip/bus.c chip/chip.c chip/dap.c chip/debug.c chip/dwt.c chip/face.c chip/identity.c
    chip/itm.c chip/nvic.c chip/peripherals.c chip/registers.c chip/tap.c chip/tpiu.c chip/wire.c
    chip/comparators.c chip/counters.c chip/exception_trace.c chip/mtb.c chip/pmu.c chip/timestamps.c
    chip/faces/samd21.c wave.c
    chip/faces/cortex_m55.c chip/faces/nrf52840.c chip/faces/rp2.c chip/faces/stm32f103.c chip/faces/stm32h743.c
    core/player.c core/tape.c
    probe/cmsis_dap.c probe/cmsis_dap_wire.c probe/jlink.c probe/receiver.c probe/stlink.c probe/stlink_usb.c
    probe/swd_master.c probe/usb_probe.c)
target_include_directories(sim_board PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(sim_board PUBLIC pp_warnings m)
target_compile_options(sim_board PRIVATE -O2 -fvisibility=hidden)

add_library(sim_loader STATIC loader.c)
target_link_libraries(sim_loader PUBLIC sim_board PkgConfig::SIM_LIBRARIES)
target_compile_options(sim_loader PRIVATE -O2 -fvisibility=hidden)

# The board with cores that run their firmware.
add_library(sim_live STATIC
    live.c core/cpu.c core/data_hooks.c core/emulator.c core/flow.c core/instruction.c core/task_truth.c
    core/timing.c)
target_link_libraries(sim_live PUBLIC sim_loader)
target_compile_options(sim_live PRIVATE -O2 -fvisibility=hidden)

add_executable(probeprof-sim
    program/bench.c program/control.c program/main.c program/recorder.c program/server.c
    program/stlink_server.c program/swo_outlets.c program/trace_json.c program/truth_json.c program/whole_file.c
    program/bitbang_server.c program/guests.c
    usb/descriptors.c usb/device.c usb/port.c usb/sysfs.c)
target_link_libraries(probeprof-sim PRIVATE sim_live)
# Unicorn exports names such as cpu_reset, which ours must not replace.
target_compile_options(probeprof-sim PRIVATE -O2 -fvisibility=hidden)
set_target_properties(probeprof-sim PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_library(probeprof-sim-usb MODULE usb/preload.c)
target_include_directories(probeprof-sim-usb PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(probeprof-sim-usb PRIVATE pp_warnings ${CMAKE_DL_LIBS})
set_target_properties(probeprof-sim-usb PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(probeprof-sim probeprof-sim-usb)

add_subdirectory(e200)
add_subdirectory(firmware)
add_subdirectory(k3)

# sim_use_tapes(TARGET firmware...) links TARGET with the board, and records PP_TAPE_DIR/NAME.tape for it.
function(sim_use_tapes target)
    target_link_libraries(${target} PRIVATE sim_board)
    target_compile_definitions(${target} PRIVATE PP_TAPE_DIR="${PROJECT_BINARY_DIR}/tapes")
    foreach(name ${ARGN})
        if(NOT TARGET tape-${name})
            set(tape ${PROJECT_BINARY_DIR}/tapes/${name}.tape)
            set(elf ${PROJECT_BINARY_DIR}/firmware/${name}.elf)
            add_custom_command(OUTPUT ${tape}
                COMMAND ${CMAKE_COMMAND} -E make_directory ${PROJECT_BINARY_DIR}/tapes
                COMMAND probeprof-sim --write-tape ${tape} --seconds 1 ${elf}
                DEPENDS probeprof-sim firmware ${elf}
                VERBATIM)
            add_custom_target(tape-${name} DEPENDS ${tape})
        endif()
        add_dependencies(${target} tape-${name})
    endforeach()
endfunction()
