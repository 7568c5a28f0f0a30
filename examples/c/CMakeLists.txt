cmake_minimum_required(VERSION 3.22)
project(decay LANGUAGES C)

find_package(larmor 0.1 REQUIRED)
add_executable(decay decay.c)
target_link_libraries(decay PRIVATE larmor::larmor m)
