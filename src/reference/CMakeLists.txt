larmor_layer(reference PRIVATE OpenMP::OpenMP_CXX)
