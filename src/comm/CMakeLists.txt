larmor_layer(comm PUBLIC larmor_acc MPI::MPI_C PRIVATE ${CMAKE_DL_LIBS})
