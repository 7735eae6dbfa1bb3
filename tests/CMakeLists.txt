pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

foreach(folder base protocols probe symbols targets profile formats api sim statistics system tui)
    if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt)
        add_subdirectory(${folder})
    endif()
endforeach()
