pkg_check_modules(LIBUSB REQUIRED IMPORTED_TARGET libusb-1.0)
pkg_check_modules(JAYLINK REQUIRED IMPORTED_TARGET libjaylink)
pkg_check_modules(HIDAPI REQUIRED IMPORTED_TARGET hidapi-hidraw)

pp_library(pp_probe
    SOURCES
        adi/access_port.c
        adi/debug_port.c
        adi/swd_engine.c
        adi/swd_shifter.c
        cmsis_dap/bulk.c
        cmsis_dap/cmsis_dap.c
        cmsis_dap/commands.c
        cmsis_dap/hid.c
        cortex_m.c
        drivers.c
        gdb/attach.c
        gdb/gdb.c
        gdb/link.c
        gdb/memory.c
        jlink/jlink.c
        jtag.c
        libraries.c
        native/native.c
        native/swo_pump.c
        native/tuning.c
        native/wire_clock.c
        openocd/cache.c
        openocd/openocd.c
        openocd/ports.c
        openocd/rpc.c
        openocd/sampler.c
        openocd/scans.c
        openocd/server.c
        openocd/snapshot.c
        openocd/stlink.c
        openocd/targets.c
        openocd/tpiu.c
        probe.c
        snapshot.c
        stlink/commands.c
        stlink/protocol.c
        stlink/stlink.c
        swo_from.c
        swo_from_source.c
        traffic.c
        traffic_tap.c
        usb/choice.c
        usb/discovery.c
        usb/usb.c
    LINK pp_base pp_protocols PkgConfig::LIBUSB PkgConfig::JAYLINK PkgConfig::HIDAPI)
