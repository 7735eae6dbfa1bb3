pkg_check_modules(INIH REQUIRED IMPORTED_TARGET inih)

pp_library(pp_base
    SOURCES
        array.c
        buffer.c
        error.c
        event_list.c
        formula.c
        heap.c
        ini.c
        name_table.c
        text.c
        thumb.c
        utf16.c
        value.c
        warning.c
        watch.c
        os/clock.c
        os/console.c
        os/file.c
        os/guardian.c
        os/job.c
        os/library.c
        os/locale.c
        os/path.c
        os/system.c
        os/terminal.c
        os/process.c
        os/serial.c
        os/socket.c
        os/thread.c
        os/usb_names.c
    LINK Threads::Threads PkgConfig::INIH m)
