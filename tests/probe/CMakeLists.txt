pp_test(gdb_probe SOURCES mock_gdb_server.c LINK pp_probe)
