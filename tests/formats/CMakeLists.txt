# Two builds of one small program, so that each is the wrong ELF for the other.
find_program(ARM_GCC arm-none-eabi-gcc REQUIRED)
foreach(build first second)
    add_custom_command(OUTPUT ${build}.elf
        COMMAND ${ARM_GCC} -mcpu=cortex-m3 -mthumb -g -nostdlib -Wl,-Ttext=0x08000000 -Wl,-e,main
            $<IF:$<STREQUAL:${build},first>,-O2,-O0> ${CMAKE_CURRENT_SOURCE_DIR}/firmware/program.c -o ${build}.elf
        DEPENDS firmware/program.c VERBATIM)
endforeach()
add_custom_target(formats_firmware DEPENDS first.elf second.elf)

pkg_check_modules(ZIP REQUIRED IMPORTED_TARGET libzip)
pp_library(pp_test_inputs SOURCES every_kind.c inputs.c wave_files.c
    LINK pp_formats pp_test_streams PkgConfig::CMOCKA PkgConfig::ZIP)
target_compile_definitions(pp_test_inputs PUBLIC FORMATS_FIRMWARE_DIR="${CMAKE_CURRENT_BINARY_DIR}")
add_dependencies(pp_test_inputs formats_firmware)

foreach(name recording recording_damage swo_import source_import text_import wave_import)
    pp_test(${name} LINK pp_test_inputs)
endforeach()

pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pp_test(real_files LINK pp_test_inputs PkgConfig::JANSSON)
pp_test(span_import LINK pp_formats pp_profile)

add_subdirectory(export)
