# Compiler settings, and the functions that declare a folder's library or a test.

add_library(pp_warnings INTERFACE)
target_compile_definitions(pp_warnings INTERFACE _GNU_SOURCE _FILE_OFFSET_BITS=64)
target_compile_options(pp_warnings INTERFACE
    -Wall -Wextra -Wshadow -Wconversion -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wvla
    $<$<BOOL:${PP_WERROR}>:-Werror>)

# The virtual board takes only pp_warnings: under sanitizers it could not keep up with the wall clock.
add_library(pp_settings INTERFACE)
target_link_libraries(pp_settings INTERFACE pp_warnings)
target_include_directories(pp_settings INTERFACE ${PROJECT_SOURCE_DIR})
if(PP_SANITIZE)
    target_compile_options(pp_settings INTERFACE
        -fsanitize=${PP_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    target_link_options(pp_settings INTERFACE -fsanitize=${PP_SANITIZE})
endif()

# pp_library(NAME SOURCES file... [LINK library...])
function(pp_library name)
    cmake_parse_arguments(ARG "" "" "SOURCES;LINK" ${ARGN})
    add_library(${name} STATIC ${ARG_SOURCES})
    target_link_libraries(${name} PUBLIC pp_settings ${ARG_LINK})
endfunction()

# pp_test(NAME [SOURCES file...] [LINK library...]) builds NAME_test.c as a cmocka program.
function(pp_test name)
    cmake_parse_arguments(ARG "" "" "SOURCES;LINK" ${ARGN})
    add_executable(${name}_test ${name}_test.c ${ARG_SOURCES})
    target_link_libraries(${name}_test PRIVATE pp_settings PkgConfig::CMOCKA ${ARG_LINK})
    target_compile_definitions(${name}_test PRIVATE
        PP_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
        PP_FIRMWARE_DIR="${PROJECT_BINARY_DIR}/firmware"
        PP_SHARED_DIR="${PROJECT_SOURCE_DIR}/../shared")
    add_test(NAME ${name} COMMAND ${name}_test)
    set_tests_properties(${name} PROPERTIES TIMEOUT 1200 SKIP_RETURN_CODE 77)
endfunction()

# pp_script_test(FILE) makes a test of each function named test_* in a script that sources tests/system/lib.sh.
function(pp_script_test file)
    get_filename_component(group ${file} NAME_WE)
    string(REGEX REPLACE "_test$" "" group ${group})
    set(path ${CMAKE_CURRENT_SOURCE_DIR}/${file})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
    file(STRINGS ${path} definitions REGEX "^test_[a-z0-9_]+\\(\\)")
    foreach(definition IN LISTS definitions)
        string(REGEX REPLACE "^test_([a-z0-9_]+).*" "\\1" name "${definition}")
        add_test(NAME ${group}.${name} COMMAND bash ${path} test_${name})
        set_tests_properties(${group}.${name} PROPERTIES
            ENVIRONMENT "PP_BUILD_DIR=${PROJECT_BINARY_DIR}" TIMEOUT 150 SKIP_RETURN_CODE 77 LABELS system)
    endforeach()
endfunction()

# pp_embed(TARGET SYMBOL file...) adds the files to the target as `const struct pp_embedded_file SYMBOL[]`.
function(pp_embed target symbol)
    set(output ${CMAKE_CURRENT_BINARY_DIR}/${symbol}.c)
    add_custom_command(OUTPUT ${output}
        COMMAND ${CMAKE_COMMAND} -DOUTPUT=${output} -DSYMBOL=${symbol} "-DFILES=${ARGN}"
                -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
        DEPENDS ${ARGN} ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
        VERBATIM)
    target_sources(${target} PRIVATE ${output})
endfunction()
