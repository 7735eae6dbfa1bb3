pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

foreach(folder base protocols probe symbols targets profile formats fuzz api library sim statistics flow system tui html docs)
    add_subdirectory(${folder})
endforeach()
