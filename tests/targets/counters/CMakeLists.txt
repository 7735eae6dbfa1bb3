pp_library(counter_model SOURCES model.c LINK pp_targets pp_export PkgConfig::CMOCKA)

pp_test(counter_scheduler LINK counter_model)
pp_test(counter_advice LINK counter_model)
pp_test(event_table LINK pp_targets)
