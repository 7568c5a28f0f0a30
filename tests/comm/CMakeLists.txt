larmor_tests(comm_alone larmor_comm SOURCES alone_test.cpp)
larmor_mpi_tests(comm RANKS 1 2 5 LIBRARIES larmor_comm
    SOURCES collectives_test.cpp communicator_test.cpp together_test.cpp transport_test.cpp)
