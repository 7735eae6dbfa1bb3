pp_library(pp_protocols
    SOURCES
        gdb_remote.c
        gmon.c
        itm.c
        itm_evidence.c
        itm_output.c
        itm_stream.c
        pc_filter.c
        swd.c
        tcl_rpc.c
        tpiu.c
        tpiu_reader.c
        tpiu_stream.c
        trace_decoder.c
        trace_diagnosis.c
    LINK pp_base)
