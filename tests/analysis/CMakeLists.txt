larmor_tests(analysis larmor_analysis larmor_doubles SOURCES line_fft_test.cpp planning_test.cpp)
larmor_mpi_tests(analysis_mpi RANKS 1 3 4 8 LIBRARIES larmor_analysis
    SOURCES spectra_test.cpp statistics_test.cpp)
