foreach(script keys_test.sh function_test.sh appearance_test.sh terminal_test.sh)
    pp_script_test(${script})
endforeach()
