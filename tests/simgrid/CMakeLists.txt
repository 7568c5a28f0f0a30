if(LARMOR_SIMGRID)
    larmor_python_tests(simgrid ${CMAKE_CURRENT_LIST_DIR}/test_networks.py)
endif()
