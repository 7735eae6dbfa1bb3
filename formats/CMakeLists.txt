if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/export/CMakeLists.txt)
    add_subdirectory(export)
endif()
