larmor_layer(spectral PUBLIC larmor_grid larmor_comm larmor_device PRIVATE larmor::fftw)
# The solves' loops over lanes are built ahead of time, and -O2 would not unroll them.
target_compile_options(larmor_spectral PRIVATE $<$<CONFIG:Release>:-O3>)
