add_executable(library_user library_user.c)
target_link_libraries(library_user PRIVATE probeprof_shared pp_settings PkgConfig::CMOCKA Threads::Threads m)
set_target_properties(library_user PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

pp_script_test(library_test.sh)
pp_script_test(install_test.sh)
set_tests_properties(install.a_clone_and_its_package_run_elsewhere PROPERTIES TIMEOUT 1500)
