find_program(POWERPC_GCC powerpc-linux-gnu-gcc REQUIRED)

# e200_firmware(NAME "source;..." [flag...]) builds firmware/e200-NAME.elf.
function(e200_firmware name sources)
    set(image ${PROJECT_BINARY_DIR}/firmware/e200-${name}.elf)
    list(TRANSFORM sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
    add_custom_command(OUTPUT ${image}
        COMMAND ${POWERPC_GCC} -mcpu=8540 -msoft-float -std=gnu17 -O2 -g -Wall -Wextra -ffreestanding -nostdlib
            -static -fno-pie -no-pie -fno-asynchronous-unwind-tables -ffunction-sections ${ARGN}
            -Wl,--gc-sections,--build-id=none,-z,max-page-size=4096 -T${CMAKE_CURRENT_SOURCE_DIR}/e200.ld
            ${sources} -o ${image}
        DEPENDS ${sources} e200.h e200.ld
        COMMENT "Building firmware/e200-${name}.elf"
        VERBATIM)
    set(e200_images ${e200_images} ${image} PARENT_SCOPE)
endfunction()

set(book_e vectors.S startup.c engine.c logger.c)
e200_firmware(demo "${book_e};demo.c")
e200_firmware(steady "${book_e};steady.c")
e200_firmware(checked "${book_e};checked.c")
e200_firmware(shared-vector "${book_e};steady.c" -DSHARES_VECTOR)
e200_firmware(breakpoint "${book_e};steady.c" -DLEAVES_BREAKPOINT)
e200_firmware(vle vle.S -Wa,-mvle,-mregnames)

add_custom_target(e200-firmware DEPENDS ${e200_images})
add_dependencies(firmware e200-firmware)
