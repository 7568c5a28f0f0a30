larmor_tests(acc_syntax larmor_acc)
