pkg_check_modules(NCURSESW REQUIRED IMPORTED_TARGET ncursesw)

pp_library(pp_tui
    SOURCES
        annotation.c
        branches_screen.c
        canvas.c
        counters_tab.c
        cursor.c
        display.c
        figures.c
        footer.c
        function_screen.c
        header.c
        help_screen.c
        interrupts_screen.c
        itm_screen.c
        keys.c
        model.c
        notices.c
        page.c
        prompt.c
        save.c
        stacks_screen.c
        table.c
        table_screen.c
        tabs.c
        tasks_tab.c
        theme.c
        tui.c
        units_screen.c
        variables_tab.c
        warnings_screen.c
    LINK pp_api PkgConfig::NCURSESW)
