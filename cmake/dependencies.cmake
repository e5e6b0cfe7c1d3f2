# Each library is taken from the system if it is installed, and otherwise built from a pinned release.
include(FetchContent)

function(graphmetry_missing name)
  message(FATAL_ERROR
    "graphmetry needs ${name}. Install its libraries with one of:\n"
    "  apt install libeigen3-dev libhwy-dev libtbb-dev libopenblas-dev libnanoflann-dev"
    " libgtest-dev libbenchmark-dev\n"
    "  brew install eigen highway tbb openblas nanoflann googletest google-benchmark\n"
    "  conda install -c conda-forge eigen libhwy tbb-devel openblas nanoflann gtest benchmark\n")
endfunction()

# Further arguments are cache settings for the library's own build, as NAME=VALUE.
function(graphmetry_fetch name url sha256)
  set(archive "${CMAKE_BINARY_DIR}/downloads/${name}.tar.gz")
  string(TOUPPER "${name}" upper)
  if(NOT EXISTS "${archive}" AND NOT FETCHCONTENT_SOURCE_DIR_${upper})
    message(STATUS "${name} is not installed; downloading ${url}")
    file(DOWNLOAD "${url}" "${archive}.part" STATUS status INACTIVITY_TIMEOUT 30 TLS_VERIFY ON)
    list(GET status 0 code)
    list(GET status 1 reason)
    if(NOT code EQUAL 0)
      graphmetry_missing("${name}, which is not installed and could not be downloaded (${reason})")
    endif()
    file(RENAME "${archive}.part" "${archive}")
  endif()
  set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
  set(CMAKE_POLICY_VERSION_MINIMUM 3.5)
  set(CMAKE_POSITION_INDEPENDENT_CODE ON)
  set(BUILD_SHARED_LIBS OFF)
  set(BUILD_TESTING OFF)
  foreach(setting IN LISTS ARGN)
    string(REPLACE "=" ";" pair "${setting}")
    set(${pair} CACHE BOOL "" FORCE)
  endforeach()
  FetchContent_Declare(${name} URL "${archive}" URL_HASH SHA256=${sha256} SYSTEM)
  FetchContent_MakeAvailable(${name})
endfunction()

find_package(Threads REQUIRED)

find_package(Eigen3 QUIET NO_MODULE)
if(NOT Eigen3_FOUND OR Eigen3_VERSION VERSION_LESS 3.4)
  graphmetry_fetch(eigen https://gitlab.com/libeigen/eigen/-/archive/3.4.0/eigen-3.4.0.tar.gz
    8586084f71f9bde545ee7fa6d00288b264a2b7ac3607b974e54d13e7162c1c72
    EIGEN_BUILD_DOC=OFF EIGEN_BUILD_PKGCONFIG=OFF)
endif()

find_package(hwy 1.0.3 QUIET CONFIG)
if(NOT hwy_FOUND)
  graphmetry_fetch(highway https://github.com/google/highway/archive/refs/tags/1.2.0.tar.gz
    7e0be78b8318e8bdbf6fa545d2ecb4c90f947df03f7aadc42c1967f019e63343
    HWY_ENABLE_CONTRIB=OFF HWY_ENABLE_EXAMPLES=OFF HWY_ENABLE_TESTS=OFF)
  if(NOT TARGET hwy::hwy)
    add_library(hwy::hwy ALIAS hwy)
  endif()
endif()

find_package(TBB 2021.6 QUIET CONFIG)
if(NOT TBB_FOUND)
  graphmetry_fetch(onetbb https://github.com/oneapi-src/oneTBB/archive/refs/tags/v2021.13.0.tar.gz
    3ad5dd08954b39d113dc5b3f8a8dc6dc1fd5250032b7c491eb07aed5c94133e1
    TBB_TEST=OFF TBB_STRICT=OFF TBBMALLOC_BUILD=OFF)
endif()

# Release 1.4.3 calls itself 1.4.2. Each minor version claims to be incompatible, so none is asked for.
find_package(nanoflann QUIET CONFIG)
if(NOT nanoflann_FOUND OR nanoflann_VERSION VERSION_LESS 1.4.2)
  graphmetry_fetch(nanoflann https://github.com/jlblancoc/nanoflann/archive/refs/tags/v1.5.5.tar.gz
    fd28045eabaf0e7f12236092f80905a1750e0e6b580bb40eadd64dc4f75d641d
    NANOFLANN_BUILD_EXAMPLES=OFF NANOFLANN_BUILD_TESTS=OFF)
endif()

# OpenBLAS is never downloaded: its build takes far longer than everything else together.
list(APPEND CMAKE_PREFIX_PATH /opt/homebrew/opt/openblas /usr/local/opt/openblas)
set(BLA_VENDOR OpenBLAS)
find_package(BLAS QUIET)
find_path(GRAPHMETRY_OPENBLAS_INCLUDE_DIR openblas_config.h PATH_SUFFIXES openblas)
if(NOT BLAS_FOUND OR NOT GRAPHMETRY_OPENBLAS_INCLUDE_DIR)
  graphmetry_missing("OpenBLAS, which is not installed")
endif()

if(GRAPHMETRY_BUILD_TESTS)
  find_package(GTest 1.12 QUIET CONFIG)
  if(NOT GTest_FOUND)
    graphmetry_fetch(googletest
      https://github.com/google/googletest/archive/refs/tags/v1.14.0.tar.gz
      8ad598c73ad796e0d8280b082cebd82a630d73e73cd3c70057938a6501bba5d7
      INSTALL_GTEST=OFF BUILD_GMOCK=OFF)
  endif()
endif()

if(GRAPHMETRY_BUILD_BENCHMARKS)
  find_package(benchmark QUIET CONFIG)
  if(NOT benchmark_FOUND)
    graphmetry_fetch(benchmark https://github.com/google/benchmark/archive/refs/tags/v1.8.3.tar.gz
      6bc180a57d23d4d9515519f92b0c83d61b05b5bab188961f36ac7b06b0d9e9ce
      BENCHMARK_ENABLE_TESTING=OFF BENCHMARK_ENABLE_INSTALL=OFF)
  endif()
endif()
