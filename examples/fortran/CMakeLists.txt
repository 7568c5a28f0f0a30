cmake_minimum_required(VERSION 3.22)
project(coupling LANGUAGES Fortran)

find_package(larmor 0.1 REQUIRED)
add_executable(coupling coupling.f90)
target_link_libraries(coupling PRIVATE larmor::fortran)
