add_compile_definitions(LARMOR_BUILD_COMPILER="${CMAKE_CXX_COMPILER}")
larmor_layer(acc PRIVATE Threads::Threads ${CMAKE_DL_LIBS})

file(GLOB prelude_files CONFIGURE_DEPENDS prelude/*.hpp)
larmor_embed(larmor_acc prelude ${prelude_files})

add_subdirectory(driver)
