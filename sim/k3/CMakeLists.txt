add_library(sim_k3 STATIC
    access_ports.c am275x.c bus.c ctset.c ctset_registers.c jtag_dp.c loader.c truth.c workload.c)
target_link_libraries(sim_k3 PUBLIC sim_loader)
target_compile_options(sim_k3 PRIVATE -O2 -fvisibility=hidden)
target_link_libraries(probeprof-sim PRIVATE sim_k3)

set(source ${CMAKE_CURRENT_SOURCE_DIR}/firmware/am275x)
set(elf ${PROJECT_BINARY_DIR}/firmware/am275x.elf)
add_custom_command(OUTPUT ${elf}
    COMMAND ${ARM_GCC} -mcpu=cortex-r5 -std=gnu17 -O2 -g -Wall -Wextra -ffreestanding -nostdlib
        -T${source}.ld ${source}.c -o ${elf}
    DEPENDS ${source}.c ${source}.ld
    COMMENT "Building firmware/am275x.elf"
    VERBATIM)
add_custom_target(firmware-am275x DEPENDS ${elf})
add_dependencies(firmware firmware-am275x)
