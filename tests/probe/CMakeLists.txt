pp_test(gdb_probe SOURCES mock_gdb_server.c LINK pp_probe)
pp_test(swo_pump LINK pp_probe)
add_executable(probe_user probe_user.c)
target_link_libraries(probe_user PRIVATE pp_probe)
