add_executable(acc main.cpp)
target_link_libraries(acc PRIVATE larmor_acc CLI11::CLI11)
target_compile_definitions(acc PRIVATE LARMOR_VERSION="${PROJECT_VERSION}")
# Parsing arguments takes no time, and optimizing CLI11 takes long.
target_compile_options(acc PRIVATE -O0)
