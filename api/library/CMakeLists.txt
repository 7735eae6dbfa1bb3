add_library(pp_public OBJECT boundary.c export.c next.c run.c run_options.c target.c totals.c translator.c)
target_link_libraries(pp_public PUBLIC pp_api pp_export)
target_compile_definitions(pp_public PRIVATE PP_VERSION="${PROJECT_VERSION}")

set(map ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
add_library(probeprof_shared SHARED)
target_link_libraries(probeprof_shared PRIVATE pp_public)
target_link_options(probeprof_shared PRIVATE LINKER:--version-script=${map} LINKER:--as-needed LINKER:--no-undefined)
set_target_properties(probeprof_shared PROPERTIES
    EXPORT_NAME probeprof LINK_DEPENDS ${map} SOVERSION 1 VERSION 1.0.0)

# Follows a target's links, and sorts them into `archives` to take in and `system_libraries` to leave out.
function(pp_gather_links target)
    get_target_property(links ${target} INTERFACE_LINK_LIBRARIES)
    foreach(link IN LISTS links)
        if(link MATCHES "^PkgConfig::(.*)")
            list(APPEND system_libraries ${${CMAKE_MATCH_1}_LDFLAGS})
        elseif(link MATCHES "[.]a$")
            list(APPEND archives ${link})
        elseif(link MATCHES "^pp_" AND NOT "$<TARGET_FILE:${link}>" IN_LIST archives)
            get_target_property(type ${link} TYPE)
            if(type STREQUAL STATIC_LIBRARY)
                list(APPEND archives $<TARGET_FILE:${link}>)
                pp_gather_links(${link})
            endif()
        endif()
    endforeach()
    set(archives ${archives} PARENT_SCOPE)
    set(system_libraries ${system_libraries} PARENT_SCOPE)
endfunction()
pp_gather_links(pp_public)
list(APPEND system_libraries -lm -lpthread ${CMAKE_DL_LIBS})
list(TRANSFORM system_libraries PREPEND -l REGEX "^[a-z]")
list(REMOVE_DUPLICATES system_libraries)

# The static library is one object whose other symbols are local, so that none can clash with a caller's.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${map})
file(READ ${map} map_text)
string(REGEX MATCHALL "pp_[a-z_]+" kept "${map_text}")
list(TRANSFORM kept PREPEND --keep-global-symbol=)
add_custom_command(OUTPUT probeprof.o
    COMMAND ${CMAKE_C_COMPILER} -r -nostdlib -o probeprof.o $<TARGET_OBJECTS:pp_public>
        -Wl,--start-group ${archives} -Wl,--end-group
    COMMAND ${CMAKE_OBJCOPY} --strip-debug ${kept} probeprof.o
    DEPENDS pp_public $<TARGET_OBJECTS:pp_public> ${archives} ${map}
    COMMAND_EXPAND_LISTS VERBATIM)
add_library(probeprof_static STATIC ${CMAKE_CURRENT_BINARY_DIR}/probeprof.o)
target_link_libraries(probeprof_static INTERFACE ${system_libraries})
set_target_properties(probeprof_static PROPERTIES EXPORT_NAME static LINKER_LANGUAGE C)

add_library(probeprof::probeprof ALIAS probeprof_shared)

list(JOIN system_libraries " " private_libraries)
file(RELATIVE_PATH prefix_from_pc ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
file(RELATIVE_PATH libdir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH includedir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
string(REGEX REPLACE "/$" "" prefix_from_pc ${prefix_from_pc})
configure_file(probeprof.pc.in ${PROJECT_BINARY_DIR}/probeprof.pc @ONLY)

foreach(library probeprof_shared probeprof_static)
    target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/api>)
    set_target_properties(${library} PROPERTIES OUTPUT_NAME probeprof
        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endforeach()
