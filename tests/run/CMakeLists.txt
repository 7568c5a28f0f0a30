larmor_tests(run larmor_run)
