pp_test(export LINK pp_export profile_bench)
