pp_library(pp_probe
    SOURCES
        drivers.c
        openocd/openocd.c
        openocd/rpc.c
        openocd/sampler.c
        openocd/server.c
        openocd/stlink.c
        openocd/targets.c
        openocd/tpiu.c
    LINK pp_base pp_protocols)
