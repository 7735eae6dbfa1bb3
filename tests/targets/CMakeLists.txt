pp_test(journal LINK pp_targets)
pp_test(swo_arithmetic LINK pp_targets)
add_subdirectory(k3)
