find_package(GTest REQUIRED)
include(${PROJECT_SOURCE_DIR}/cmake/testing.cmake)

file(GLOB_RECURSE suites CONFIGURE_DEPENDS */CMakeLists.txt)
list(REMOVE_ITEM suites ${CMAKE_CURRENT_LIST_FILE})
foreach(suite IN LISTS suites)
    get_filename_component(folder ${suite} DIRECTORY)
    add_subdirectory(${folder})
endforeach()

file(GLOB command_line_tests CONFIGURE_DEPENDS cli/test_*.py)
larmor_python_tests(cli ${command_line_tests})
