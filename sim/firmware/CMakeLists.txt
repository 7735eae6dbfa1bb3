find_program(ARM_GCC arm-none-eabi-gcc REQUIRED)

set(output_dir ${PROJECT_BINARY_DIR}/firmware)
file(MAKE_DIRECTORY ${output_dir})
file(GLOB_RECURSE headers CONFIGURE_DEPENDS *.h)

# For each chip: where its vectors go, its file in chips/, and its core.
set(chip_stm32f103 0x08000000 stm32f103.c -mcpu=cortex-m3)
set(chip_stm32h743 0x08000000 stm32h743.c -mcpu=cortex-m7 -mfloat-abi=hard)
set(chip_nrf52840 0 fixed_clock.c -mcpu=cortex-m4 -mfloat-abi=hard)
set(chip_rp2040 0x10000100 rp2.c -mcpu=cortex-m0plus)
set(chip_rp2350 0x10000000 rp2.c -mcpu=cortex-m33 -mfloat-abi=hard)
set(chip_samd21 0 fixed_clock.c -mcpu=cortex-m0plus)
set(chip_cortex-m55 0 fixed_clock.c -mcpu=cortex-m33 -mfloat-abi=hard)

# firmware(NAME MHZ source... [CHIP name] [DEFINE macro...] [OPTIONS flag...]) builds firmware/NAME.elf.
function(firmware name mhz)
    cmake_parse_arguments(ARG "" "CHIP" "DEFINE;OPTIONS" ${ARGN})
    if(NOT ARG_CHIP)
        set(ARG_CHIP stm32f103)
    endif()
    set(core ${chip_${ARG_CHIP}})
    list(POP_FRONT core flash chip_source)
    set(sources startup.c chips/${chip_source} ${ARG_UNPARSED_ARGUMENTS})
    list(TRANSFORM sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
    list(TRANSFORM ARG_DEFINE PREPEND -D)
    add_custom_command(OUTPUT ${output_dir}/${name}.elf
        COMMAND ${ARM_GCC} ${core} -mthumb -std=gnu17 -O2 -g -Wall -Wextra -ffreestanding -nostdlib
            -ffunction-sections -Wl,--gc-sections -DCORE_MHZ=${mhz} ${ARG_DEFINE} -I${CMAKE_CURRENT_SOURCE_DIR}
            ${ARG_OPTIONS} -Wl,--defsym=flash_start=${flash},-n
            -T${CMAKE_CURRENT_SOURCE_DIR}/memory.ld ${sources} -o ${output_dir}/${name}.elf
        DEPENDS ${sources} ${headers} memory.ld
        COMMENT "Building firmware/${name}.elf"
        VERBATIM)
    set(images ${images} ${output_dir}/${name}.elf PARENT_SCOPE)
endfunction()

firmware(demo 72 demo/main.c demo/control.c demo/filter.c demo/sensor.c demo/telemetry.c)
firmware(demo-tasks 72 demo/tasks.c demo/kernel.c demo/control.c demo/filter.c demo/sensor.c demo/telemetry.c)
firmware(names-zephyr 8 kernel_names.c DEFINE ZEPHYR THREAD_NAMES)
firmware(names-zephyr-bare 8 kernel_names.c DEFINE ZEPHYR)
firmware(names-threadx 8 kernel_names.c DEFINE THREADX)
firmware(names-rtx5 8 kernel_names.c)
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
foreach(level O0 O2 Os)
    firmware(calls-${level} 72 calls.c OPTIONS -${level})
endforeach()
firmware(calls-8 8 calls.c)
firmware(calls-fpu 64 calls.c CHIP nrf52840)
firmware(samd21 48 calls.c CHIP samd21)
firmware(samd21-O0 48 calls.c CHIP samd21 OPTIONS -O0)
# These have Arm's unwind tables in place of DWARF.
set(tables -g0 -funwind-tables -Wl,--defsym=__aeabi_unwind_cpp_pr0=0,--defsym=__aeabi_unwind_cpp_pr1=0)
firmware(calls-tables 72 calls.c OPTIONS ${tables})
firmware(calls-tables-O0 72 calls.c OPTIONS ${tables} -O0)
firmware(nested 72 nested.c)
firmware(nested-m55 32 nested.c CHIP cortex-m55)
firmware(nested-m7 120 nested.c CHIP stm32h743 DEFINE TRACE_CLOCK=1)
firmware(stm32h743 120 portable.c CHIP stm32h743 DEFINE TRACE_CLOCK=1)
firmware(stm32h743-no-trace-clock 120 portable.c CHIP stm32h743 DEFINE TRACE_CLOCK=0)
firmware(nrf52840 64 portable.c CHIP nrf52840)
firmware(rp2040 48 portable.c CHIP rp2040 DEFINE TWO_CORES)
firmware(rp2350 48 portable.c CHIP rp2350 DEFINE TWO_CORES)
firmware(cortex-m55 32 portable.c CHIP cortex-m55)

add_custom_target(firmware ALL DEPENDS ${images})
add_subdirectory(e200)
