larmor_layer(analysis
    PUBLIC larmor_grid larmor_comm larmor_device
    PRIVATE larmor_engine larmor::fftw OpenMP::OpenMP_CXX)
