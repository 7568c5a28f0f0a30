larmor_layer(cli PUBLIC larmor_run PRIVATE larmor::hdf5)

add_executable(larmor main.cpp)
target_link_libraries(larmor PRIVATE larmor_cli CLI11::CLI11)
target_compile_definitions(larmor PRIVATE LARMOR_VERSION="${PROJECT_VERSION}")
# Parsing arguments takes no time, and optimizing CLI11 takes long.
target_compile_options(larmor PRIVATE -O0)
