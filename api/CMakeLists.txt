pp_library(pp_api
    SOURCES
        convert.c
        cues.c
        demo.c
        doctor.c
        doctor_report.c
        enable.c
        excerpt.c
        firmware.c
        inventory.c
        inventory_events.c
        live.c
        relay.c
        rescue.c
        rig.c
        session.c
        shared_openocd.c
        spool.c
        until.c
    LINK pp_base pp_formats pp_probe pp_profile pp_symbols pp_targets)

pp_embed(pp_api pp_demo_files
    ${PROJECT_SOURCE_DIR}/configs/demo/am275x-inputs.ini ${PROJECT_SOURCE_DIR}/configs/openocd/am275x.cfg
    ${PROJECT_SOURCE_DIR}/configs/openocd/e200.cfg)

file(RELATIVE_PATH data_from_program ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/probeprof)
set_source_files_properties(demo.c PROPERTIES COMPILE_DEFINITIONS
    "PP_DATA_FROM_PROGRAM=\"${data_from_program}\";PP_FIRMWARE_SOURCES=\"${PROJECT_SOURCE_DIR}/sim/firmware\"")
