pp_test(ctset SOURCES k3_probe.c LINK pp_targets sim_k3_rig)
pp_test(ctset_figures SOURCES k3_probe.c LINK pp_targets sim_k3_rig)
