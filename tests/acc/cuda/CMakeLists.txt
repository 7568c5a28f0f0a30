larmor_tests(acc_cuda larmor_run)
