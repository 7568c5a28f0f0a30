larmor_tests(device larmor_device larmor_doubles)

# Our declarations of the driver and NVRTC, held against the real headers when there are any.
find_path(NVRTC_INCLUDE_DIR nvrtc.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
if(TARGET larmor::cuda_headers AND NVRTC_INCLUDE_DIR)
    add_library(cuda_declarations_check OBJECT toolkit/declarations.cpp)
    target_include_directories(cuda_declarations_check PRIVATE
        ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src)
    target_link_libraries(cuda_declarations_check PRIVATE larmor::cuda_headers)
    add_dependencies(test_device cuda_declarations_check)
endif()

larmor_mpi_tests(doubles_mpi RANKS 2 SOURCES mpi/direct_buffers_test.cpp
    LIBRARIES larmor_device larmor_doubles ${CMAKE_DL_LIBS}
    ENVIRONMENT LD_PRELOAD=${LARMOR_DOUBLES_DIR}/libcuda_aware_mpi.so
                ASAN_OPTIONS=verify_asan_link_order=0)
