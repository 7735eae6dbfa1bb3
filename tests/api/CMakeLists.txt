pp_test(relay LINK pp_api)
