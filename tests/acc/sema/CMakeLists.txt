larmor_tests(acc_sema larmor_acc)
