find_program(ARM_GCC arm-none-eabi-gcc REQUIRED)
find_program(ARM_OBJCOPY arm-none-eabi-objcopy REQUIRED)
set(inputs ${CMAKE_CURRENT_SOURCE_DIR}/inputs)
set(outputs ${PROJECT_BINARY_DIR}/firmware/symbols)
file(MAKE_DIRECTORY ${outputs})

# linked_input(NAME FLASH_START SOURCES file... [FLAGS flag...])
function(linked_input name start)
    cmake_parse_arguments(ARG "" "" "SOURCES;FLAGS" ${ARGN})
    list(TRANSFORM ARG_SOURCES PREPEND ${inputs}/ OUTPUT_VARIABLE sources)
    add_custom_command(OUTPUT ${outputs}/${name}
        COMMAND ${ARM_GCC} -mcpu=cortex-m3 -O2 -nostdlib -ffunction-sections -fdebug-prefix-map=${inputs}=/src
            -Wl,--defsym=FLASH_START=${start} -Wl,--gc-sections -T layout.ld ${ARG_FLAGS} ${ARG_SOURCES}
            -o ${outputs}/${name}
        WORKING_DIRECTORY ${inputs}
        DEPENDS ${sources} ${inputs}/layout.ld
        VERBATIM)
    set(elf_files ${elf_files} ${outputs}/${name} PARENT_SCOPE)
endfunction()

# copied_input(NAME objcopy-flag...) makes a changed copy of dwarf5.elf.
function(copied_input name)
    add_custom_command(OUTPUT ${outputs}/${name}
        COMMAND ${ARM_OBJCOPY} ${ARGN} ${outputs}/dwarf5.elf ${outputs}/${name}
        DEPENDS ${outputs}/dwarf5.elf
        VERBATIM)
    set(elf_files ${elf_files} ${outputs}/${name} PARENT_SCOPE)
endfunction()

set(program SOURCES program.c elsewhere.c)
foreach(version 2 3 4 5)
    linked_input(dwarf${version}.elf 0x08000000 ${program} FLAGS -gdwarf-${version})
endforeach()
linked_input(lto.elf 0x08000000 ${program} FLAGS -g -flto)
linked_input(big_endian.elf 0x08000000 ${program} FLAGS -g -mbig-endian)
linked_input(at_zero.elf 0 ${program} FLAGS -g)
linked_input(split_at_zero.elf 0 ${program} FLAGS -g -gsplit-dwarf)
linked_input(above_zero.elf 0x40 ${program} FLAGS -g)
linked_input(application.elf 0x08010000 ${program} FLAGS -g)
linked_input(object.o 0 SOURCES program.c FLAGS -c)
linked_input(classes.elf 0x08000000 SOURCES classes.cpp FLAGS -g -fno-exceptions)
linked_input(trailing.elf 0x08000000 SOURCES trailing.c FLAGS -g -fno-toplevel-reorder)
linked_input(habits.elf 0x08000000 SOURCES habits.s FLAGS -Wa,--gdwarf-5)
linked_input(be32.elf 0 SOURCES cortex_r.s FLAGS -mcpu=cortex-r5 -mbig-endian -mbe32)
linked_input(be8.elf 0 SOURCES cortex_r.s FLAGS -mcpu=cortex-r5 -mbig-endian -mbe8)
linked_input(power.elf 0x01000000 SOURCES power.s FLAGS -mcpu=cortex-r5 -mbig-endian -mbe32)
linked_input(unwind_tables.elf 0x08000000 ${program}
    FLAGS -funwind-tables -Wl,--defsym=__aeabi_unwind_cpp_pr0=0 -Wl,--defsym=__aeabi_unwind_cpp_pr1=0)
set(data SOURCES data.c data_elsewhere.c)
linked_input(data2.elf 0x08000000 ${data} FLAGS -gdwarf-2 -gstrict-dwarf)
linked_input(data5.elf 0x08000000 ${data} FLAGS -gdwarf-5 -fdata-sections)
linked_input(data_lto.elf 0x08000000 ${data} FLAGS -g -flto)
linked_input(data_big_endian.elf 0x08000000 ${data} FLAGS -gdwarf-3 -mbig-endian)
linked_input(data_classes.elf 0x08000000 SOURCES data.cpp FLAGS -g -fno-exceptions)
copied_input(no_aranges.elf --remove-section=.debug_aranges)
copied_input(compressed.elf --compress-debug-sections=zlib-gabi)
copied_input(gnu_compressed.elf --compress-debug-sections=zlib-gnu)
copied_input(no_dwarf.elf --strip-debug)
copied_input(no_symbols.elf --strip-all --keep-section=.debug_*)
copied_input(stripped.elf --strip-all)
copied_input(image.hex -O ihex)
copied_input(image.srec -O srec)
copied_input(image.bin -O binary)
add_custom_target(symbols_inputs DEPENDS ${elf_files})

pp_library(symbols_support SOURCES support.c LINK pp_symbols PkgConfig::CMOCKA)
target_compile_definitions(symbols_support PRIVATE INPUT_DIR="${outputs}")
add_dependencies(symbols_support symbols_inputs)

foreach(name disassembly elf_damage elf_errors functions lines restore sources variables)
    pp_test(symbols_${name} LINK symbols_support)
endforeach()
