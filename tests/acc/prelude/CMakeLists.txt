larmor_tests(prelude larmor_acc)
if(TARGET larmor::random123)
    target_link_libraries(test_prelude PRIVATE larmor::random123)
endif()

set(files scalar simd arithmetic exponential logarithm trigonometric inverse_trigonometric
    error_function random)
list(TRANSFORM files REPLACE ".+" ${PROJECT_SOURCE_DIR}/acc/prelude/\\0.hpp)
larmor_embed(test_prelude prelude_files ${files})
