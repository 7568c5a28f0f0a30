add_library(larmor_test_support INTERFACE)
target_include_directories(larmor_test_support INTERFACE ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(larmor_test_support INTERFACE
    LARMOR_BUILT_FROM="${PROJECT_SOURCE_DIR}" LARMOR_BUILT_IN="${PROJECT_BINARY_DIR}")

add_library(larmor_mpi_test_main STATIC mpi_main.cpp)
target_link_libraries(larmor_mpi_test_main PUBLIC GTest::gmock MPI::MPI_C)
target_compile_options(larmor_mpi_test_main PRIVATE -O0)

larmor_mpi_tests(support RANKS 3 SOURCES support_test.cpp)
