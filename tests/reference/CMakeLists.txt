larmor_tests(reference larmor_reference larmor::hdf5 tomlplusplus::tomlplusplus)
