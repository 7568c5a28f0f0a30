add_compile_definitions(LARMOR_BUILD_COMPILER="${CMAKE_CXX_COMPILER}")
larmor_layer(acc PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
