larmor_tests(acc_base larmor_acc)
