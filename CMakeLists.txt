cmake_minimum_required(VERSION 4.4)
project(graphmetry VERSION 0.1.0 LANGUAGES CXX)

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "graphmetry needs GCC 16 or later, but ${CMAKE_CXX_COMPILER} is "
    "${CMAKE_CXX_COMPILER_VERSION}. Name a newer one in CXX, and use a new build folder.")
endif()

option(GRAPHMETRY_BUILD_TESTS "Build the C++ tests" OFF)
option(GRAPHMETRY_BUILD_BENCHMARKS "Build the C++ benchmarks" OFF)
option(GRAPHMETRY_BUILD_PYTHON "Build the Python extension" OFF)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  endif()
  find_program(CMAKE_CXX_COMPILER_LAUNCHER ccache)
endif()

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

include(GNUInstallDirs)
include(cmake/dependencies.cmake)

add_compile_options("$<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-Wall;-Wextra;-Wshadow>")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
add_library(graphmetry ${sources})
add_library(graphmetry::graphmetry ALIAS graphmetry)
set_target_properties(graphmetry PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_features(graphmetry PUBLIC cxx_std_23)
# Without this, position-independent code may not inline its own public functions.
target_compile_options(graphmetry PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-fno-semantic-interposition>)
target_include_directories(graphmetry
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
         $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  PRIVATE src)
target_include_directories(graphmetry SYSTEM PRIVATE ${GRAPHMETRY_OPENBLAS_INCLUDE_DIR})
target_link_libraries(graphmetry
  PUBLIC Eigen3::Eigen
  PRIVATE hwy::hwy TBB::tbb $<BUILD_INTERFACE:nanoflann::nanoflann> ${BLAS_LIBRARIES} Threads::Threads)

if(GRAPHMETRY_BUILD_PYTHON)
  add_subdirectory(bindings)
endif()
if(GRAPHMETRY_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests/cpp)
endif()
if(GRAPHMETRY_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks/cpp)
endif()

include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/graphmetry)
write_basic_package_version_file(graphmetry-config-version.cmake COMPATIBILITY SameMinorVersion)
install(TARGETS graphmetry EXPORT graphmetry-targets)
install(DIRECTORY include/graphmetry TYPE INCLUDE)
install(EXPORT graphmetry-targets NAMESPACE graphmetry:: DESTINATION ${package_dir})
install(FILES cmake/graphmetry-config.cmake ${PROJECT_BINARY_DIR}/graphmetry-config-version.cmake
        DESTINATION ${package_dir})
