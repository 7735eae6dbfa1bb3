pp_library(pp_profile
    SOURCES
        aliasing.c
        estimate.c
        interval.c
        ledger.c
        load_history.c
        notes.c
        pace.c
        profile.c
        recent.c
        regions.c
        rows.c
        sites.c
        stretches.c
        summary.c
        warnings.c
    LINK pp_base pp_symbols)
