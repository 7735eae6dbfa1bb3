foreach(script keys_test.sh function_test.sh appearance_test.sh terminal_test.sh)
    pp_script_test(${script})
endforeach()
get_property(view_tests DIRECTORY PROPERTY TESTS)
set_tests_properties(${view_tests} PROPERTIES FIXTURES_REQUIRED demo_recording)

pp_script_test(fixture_test.sh)
set_tests_properties(fixture.records_the_demo_for_the_view PROPERTIES FIXTURES_SETUP demo_recording)

pp_script_test(cores_test.sh)
pp_script_test(counters_test.sh)
pp_script_test(am275x_view_test.sh)
pp_script_test(tasks_view_test.sh)
pp_script_test(units_view_test.sh)
