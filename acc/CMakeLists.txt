larmor_layer(acc PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
