cmake_minimum_required(VERSION 3.25)
project(mean_example LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
find_package(graphmetry 0.1 REQUIRED)
add_executable(mean mean.cpp)
target_link_libraries(mean PRIVATE graphmetry::graphmetry)
