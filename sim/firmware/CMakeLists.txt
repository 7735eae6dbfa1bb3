find_program(ARM_GCC arm-none-eabi-gcc REQUIRED)

set(output_dir ${PROJECT_BINARY_DIR}/firmware)
file(MAKE_DIRECTORY ${output_dir})
file(GLOB_RECURSE headers CONFIGURE_DEPENDS *.h)

# firmware(NAME MHZ source... [DEFINE macro...]) builds firmware/NAME.elf.
function(firmware name mhz)
    cmake_parse_arguments(ARG "" "" "DEFINE" ${ARGN})
    set(sources startup.c ${ARG_UNPARSED_ARGUMENTS})
    list(TRANSFORM sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
    list(TRANSFORM ARG_DEFINE PREPEND -D)
    add_custom_command(OUTPUT ${output_dir}/${name}.elf
        COMMAND ${ARM_GCC} -mcpu=cortex-m3 -mthumb -std=gnu17 -O2 -g -Wall -Wextra -ffreestanding -nostdlib
            -ffunction-sections -Wl,--gc-sections -DCORE_MHZ=${mhz} ${ARG_DEFINE} -I${CMAKE_CURRENT_SOURCE_DIR}
            -T${CMAKE_CURRENT_SOURCE_DIR}/stm32f103.ld ${sources} -o ${output_dir}/${name}.elf
        DEPENDS ${sources} ${headers} stm32f103.ld
        COMMENT "Building firmware/${name}.elf"
        VERBATIM)
    set(images ${images} ${output_dir}/${name}.elf PARENT_SCOPE)
endfunction()

firmware(demo 72 demo/main.c demo/control.c demo/filter.c demo/sensor.c demo/telemetry.c)
firmware(steady-8 8 steady.c)
firmware(steady-64 64 steady.c)
firmware(steady-72 72 steady.c)
firmware(tick-64 64 tick.c)
firmware(tick-72 72 tick.c)
firmware(loop1024 72 loop1024.c)
firmware(sleepy 72 sleepy.c DEFINE WAKE_HZ=1000)
firmware(sleepy-bursts 72 sleepy.c DEFINE WAKE_HZ=10)
firmware(printer 72 printer.c DEFINE SETS_UP_TRACE=1)
firmware(printer-passive 72 printer.c DEFINE SETS_UP_TRACE=0)
firmware(takes-pin 72 takes_pin.c)
firmware(exceptions 8 exceptions.c)

add_custom_target(firmware ALL DEPENDS ${images})
