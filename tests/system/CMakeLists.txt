file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.sh)
foreach(script IN LISTS scripts)
    pp_script_test(${script})
endforeach()

add_executable(find_image find_image.c)
target_link_libraries(find_image PRIVATE pp_warnings)

add_executable(oversized oversized.c)
target_link_libraries(oversized PRIVATE pp_test_inputs)
