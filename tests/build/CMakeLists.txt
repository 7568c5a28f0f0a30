file(GLOB build_tests CONFIGURE_DEPENDS test_*.py)
larmor_python_tests(build ${build_tests})
