pp_script_test(manual_test.sh)
pp_script_test(manual_commands_test.sh)
