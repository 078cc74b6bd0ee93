cmake_minimum_required(VERSION 3.20)
project(closed_loop C)

find_package(rc_ensemble 1.0 REQUIRED)
add_executable(closed_loop closed_loop.c)
target_link_libraries(closed_loop PRIVATE rc_ensemble::rc)
