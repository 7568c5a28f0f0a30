larmor_python_tests(acc ${CMAKE_CURRENT_SOURCE_DIR}/test_program.py)
