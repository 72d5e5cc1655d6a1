cmake_minimum_required(VERSION 3.22)
project(planner LANGUAGES CXX)

find_package(rfsim REQUIRED)
add_executable(planner planner.cpp)
target_link_libraries(planner PRIVATE rfsim::rfsim)
