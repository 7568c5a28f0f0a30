larmor_tests(grid larmor_grid)
