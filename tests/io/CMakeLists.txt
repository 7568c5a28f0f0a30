larmor_tests(io larmor_io)

file(GLOB state_tests CONFIGURE_DEPENDS state/*.cpp)
larmor_mpi_tests(io_state RANKS 1 3 4 5 7 LIBRARIES larmor_io larmor::hdf5 SOURCES ${state_tests})

larmor_python_tests(io ${CMAKE_CURRENT_SOURCE_DIR}/test_format.py)
