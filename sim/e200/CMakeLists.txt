add_library(sim_e200 STATIC
    debug.c events.c halt.c interrupts.c jtagc.c ledger.c mpc.c nexus.c once.c pipeline.c pmu.c program.c system.c
    truth.c vle_execute.c vle_translate.c z7.c)
target_link_libraries(sim_e200 PUBLIC sim_loader)
target_compile_options(sim_e200 PRIVATE -O2 -fvisibility=hidden)
target_link_libraries(probeprof-sim PRIVATE sim_e200)
