pp_library(pp_test_streams SOURCES streams.c waves.c LINK pp_protocols)

foreach(name itm line_code trace_captures trace_damage trace_decoder trace_garbage)
    pp_test(${name} LINK pp_test_streams)
endforeach()
pp_test(openocd_codecs LINK pp_protocols)
pp_test(gdb_remote LINK pp_protocols)
pp_test(swd LINK pp_protocols)
