cmake_minimum_required(VERSION 4.4)
project(mean_example LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
find_package(graphmetry 0.1 REQUIRED)
add_executable(mean mean.cpp)
target_link_libraries(mean PRIVATE graphmetry::graphmetry)
