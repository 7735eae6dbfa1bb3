pp_library(pp_base
    SOURCES
        array.c
        buffer.c
        error.c
        event_list.c
        text.c
        warning.c
        os/clock.c
        os/file.c
        os/path.c
        os/regular_file.c
        os/terminal.c
        os/thread.c
    LINK Threads::Threads m)
