add_executable(made_up_run made_up_run.c)
target_link_libraries(made_up_run PRIVATE pp_formats m)

pp_script_test(html_test.sh)
