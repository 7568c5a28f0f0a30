larmor_tests(ir larmor_acc)
