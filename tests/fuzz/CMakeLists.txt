option(PP_FUZZER "Link the fuzz targets with libFuzzer (needs clang, and fuzzer-no-link in PP_SANITIZE)" OFF)

add_library(fuzz_targets OBJECT
    elf_targets.c fuzz.c import_targets.c peer.c probe_targets.c recording_targets.c report.c server_targets.c
    settings_targets.c trace_targets.c)
target_link_libraries(fuzz_targets PUBLIC pp_cli pp_test_inputs)
target_compile_definitions(fuzz_targets PRIVATE
    PP_SOURCE_DIR="${PROJECT_SOURCE_DIR}" PP_FIRMWARE_DIR="${PROJECT_BINARY_DIR}/firmware")
add_dependencies(fuzz_targets symbols_inputs)
# The targets stand in for the clock, sockets and USB.
foreach(symbol now_ns sleep_ns
        socket_connect socket_close socket_is_local socket_send socket_acknowledge_at_once socket_receive
        usb_open usb_close usb_discard usb_write usb_read usb_read_some)
    target_link_options(fuzz_targets INTERFACE LINKER:--wrap=pp_${symbol})
endforeach()

pp_test(fuzz LINK fuzz_targets)

if(PP_FUZZER)
    # This check of clang's also stops at NULL + 0, the end of an empty array. scripts/fuzz fails on its other reports.
    target_compile_options(pp_settings INTERFACE -fsanitize-recover=pointer-overflow)
    add_executable(fuzzer fuzzer.c)
    target_link_libraries(fuzzer PRIVATE fuzz_targets)
    target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
else()
    add_library(fuzzer OBJECT fuzzer.c)
    target_link_libraries(fuzzer PRIVATE pp_settings)
endif()
