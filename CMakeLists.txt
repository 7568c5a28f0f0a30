cmake_minimum_required(VERSION 3.22)
project(larmor VERSION 0.1.0 LANGUAGES C CXX)

option(LARMOR_TESTS "Build the tests" ON)
option(LARMOR_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(LARMOR_WERROR "Make compiler warnings errors" OFF)
option(LARMOR_SIMGRID "Build the program of scripts/simulate-networks, with SimGrid" OFF)
option(CMAKE_UNITY_BUILD "Compile each target as one unit, which shortens a clean build" ON)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include(cmake/compiler.cmake)
include(cmake/dependencies.cmake)
include(cmake/embed.cmake)
include(cmake/layers.cmake)

# Each layer may use only those before it.
foreach(folder IN LISTS LARMOR_LAYERS)
    if(EXISTS ${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt)
        add_subdirectory(${folder})
        larmor_enforce_layer(${folder})
    endif()
endforeach()

include(cmake/install.cmake)

if(LARMOR_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()

larmor_limit_unity(${PROJECT_SOURCE_DIR})
