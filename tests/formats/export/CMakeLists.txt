pp_test(export LINK pp_export profile_bench)

add_executable(scripted_run scripted_run.c)
target_link_libraries(scripted_run PRIVATE pp_formats)
foreach(script profile_exports timeline_exports text_exports)
    pp_script_test(${script}_test.sh)
endforeach()
