pp_library(profile_bench SOURCES bench.c LINK pp_profile PkgConfig::CMOCKA)

pp_test(analyses LINK profile_bench)
pp_test(counting LINK profile_bench)
pp_test(interval LINK profile_bench)
pp_test(aliasing LINK profile_bench)
pp_test(timing LINK profile_bench)
pp_test(profile_warnings LINK profile_bench)
pp_test(trace_clock LINK pp_profile)
