# What `cmake --install` puts in place, and the Debian package that `cpack` makes of it.
include(CMakePackageConfigHelpers)

set(PP_UDEV_DIR lib/udev/rules.d CACHE STRING "Where the udev rules go; under the prefix unless it is absolute")
set(data ${CMAKE_INSTALL_DATADIR}/probeprof)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/probeprof)

install(TARGETS probeprof)
install(TARGETS probeprof_shared probeprof_static EXPORT probeprof INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES api/probeprof.h TYPE INCLUDE)
install(FILES ${PROJECT_BINARY_DIR}/probeprof.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(EXPORT probeprof NAMESPACE probeprof:: FILE probeprofConfig.cmake DESTINATION ${package_dir})
write_basic_package_version_file(probeprofConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/probeprofConfigVersion.cmake DESTINATION ${package_dir})

install(DIRECTORY configs/ DESTINATION ${data} USE_SOURCE_PERMISSIONS PATTERN udev EXCLUDE PATTERN demo EXCLUDE)
install(DIRECTORY configs/udev/ DESTINATION ${PP_UDEV_DIR})
install(DIRECTORY docs examples TYPE DOC USE_SOURCE_PERMISSIONS)
install(FILES README.md LICENSE TYPE DOC)

# The program writes these itself, so a cross build needs an emulator for them.
if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
    set(topics man bash zsh)
    set(names probeprof.1 probeprof _probeprof)
    set(folders ${CMAKE_INSTALL_MANDIR}/man1 ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
        ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
    if(EXISTS /etc/debian_version AND CMAKE_INSTALL_PREFIX STREQUAL /usr)
        list(TRANSFORM folders REPLACE site-functions vendor-completions)
    endif()
    file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/manual)
    foreach(topic name folder IN ZIP_LISTS topics names folders)
        set(page ${PROJECT_BINARY_DIR}/manual/${name})
        add_custom_command(OUTPUT ${page} COMMAND probeprof help ${topic} > ${page} DEPENDS probeprof VERBATIM)
        list(APPEND pages ${page})
        install(FILES ${page} DESTINATION ${folder})
    endforeach()
    add_custom_target(manual ALL DEPENDS ${pages})
endif()

if(PP_SIM)
    install(TARGETS probeprof-sim)
    install(DIRECTORY ${PROJECT_BINARY_DIR}/firmware DESTINATION ${data}
        FILES_MATCHING REGEX "/firmware/([^/]*demo[^/]*|am275x)[.]elf$" REGEX "/firmware/[^.]+$" EXCLUDE)
    install(DIRECTORY sim/firmware/ DESTINATION ${data}/firmware/source FILES_MATCHING REGEX "[.][chS]$")
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The probeprof project" CACHE STRING "The Debian package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "profiler for microcontroller firmware")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "probeprof programs a chip's debug hardware through an ordinary probe, and\nshows where the firmware spends its time. It needs no code on the target.")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION electronics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
# `probeprof demo` starts an OpenOCD. Without the virtual board, a USB probe is enough.
if(PP_SIM)
    set(CPACK_DEBIAN_PACKAGE_DEPENDS "openocd (>= 0.12.0)")
else()
    set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "openocd (>= 0.12.0)")
endif()
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "binutils-multiarch, gdb-multiarch, pkgconf")
set(CPACK_PRE_BUILD_SCRIPTS ${PROJECT_SOURCE_DIR}/cmake/DebianLayout.cmake)
include(CPack)
