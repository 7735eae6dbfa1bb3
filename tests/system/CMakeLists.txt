# pp_script_test(FILE) makes a test of each function named test_* in a script that sources system/lib.sh.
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

file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.sh)
foreach(script IN LISTS scripts)
    pp_script_test(${script})
endforeach()
