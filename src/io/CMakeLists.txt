larmor_layer(io
    PUBLIC larmor_acc larmor_grid larmor_comm larmor_analysis
    PRIVATE larmor::hdf5 MPI::MPI_C Threads::Threads tomlplusplus::tomlplusplus)
larmor_embed(larmor_io benchmark ${PROJECT_SOURCE_DIR}/config/benchmark.toml)
