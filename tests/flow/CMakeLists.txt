foreach(name stacks branches)
    pp_test(${name} SOURCES flow_run.c LINK tape_probe sim_live pp_targets pp_profile)
    add_dependencies(${name}_test firmware)
endforeach()
