pp_test(file LINK pp_base)
pp_test(ini LINK pp_base)
pp_test(text LINK pp_base)
pp_test(usb_names LINK pp_base)
