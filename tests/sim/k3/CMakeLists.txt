add_library(sim_k3_rig STATIC k3_rig.c)
target_link_libraries(sim_k3_rig PUBLIC pp_settings PkgConfig::CMOCKA sim_k3)
target_compile_definitions(sim_k3_rig PRIVATE PP_FIRMWARE_DIR="${PROJECT_BINARY_DIR}/firmware")
add_dependencies(sim_k3_rig firmware-am275x)

pp_test(sim_k3_counters LINK sim_k3_rig)
pp_test(sim_k3_port LINK sim_k3_rig)
pp_script_test(sim_k3_openocd_test.sh)
