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
  graphmetry_fetch(eigen https://gitlab.com/libeigen/eigen/-/archive/5.0.1/eigen-5.0.1.tar.gz
    e9c326dc8c05cd1e044c71f30f1b2e34a6161a3b6ecf445d56b53ff1669e3dec
    EIGEN_BUILD_CMAKE_PACKAGE=ON)
endif()

find_package(hwy 1.0.3 QUIET CONFIG)
if(NOT hwy_FOUND)
  graphmetry_fetch(highway https://github.com/google/highway/archive/refs/tags/1.4.0.tar.gz
    e72241ac9524bb653ae52ced768b508045d4438726a303f10181a38f764a453c
    HWY_ENABLE_CONTRIB=OFF HWY_ENABLE_EXAMPLES=OFF HWY_ENABLE_TESTS=OFF)
  if(NOT TARGET hwy::hwy)
    add_library(hwy::hwy ALIAS hwy)
  endif()
endif()

find_package(TBB 2021.6 QUIET CONFIG)
if(NOT TBB_FOUND)
  graphmetry_fetch(onetbb https://github.com/uxlfoundation/oneTBB/archive/refs/tags/v2023.1.0.tar.gz
    191288b52e1e6b17198000b64d77d194bb65e791be46ebc606e9b091781e2070
    TBB_TEST=OFF TBB_STRICT=OFF TBBMALLOC_BUILD=OFF)
endif()

# Release 1.4.3 calls itself 1.4.2. Each minor version claims to be incompatible, so none is asked for.
find_package(nanoflann QUIET CONFIG)
if(NOT nanoflann_FOUND OR nanoflann_VERSION VERSION_LESS 1.4.2)
  graphmetry_fetch(nanoflann https://github.com/jlblancoc/nanoflann/archive/refs/tags/1.14.0.tar.gz
    62f0979556713e7c70cce21ead27aad78317111cb95b02dad2b7a0b8bfdf9f5f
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
      https://github.com/google/googletest/archive/refs/tags/v1.18.0.tar.gz
      6e3191c1455468b3fc35a417fb565c1c5071aee1b7e7f85e30cf48a98d37d8b5
      INSTALL_GTEST=OFF BUILD_GMOCK=OFF)
  endif()
endif()

if(GRAPHMETRY_BUILD_BENCHMARKS)
  find_package(benchmark QUIET CONFIG)
  if(NOT benchmark_FOUND)
    graphmetry_fetch(benchmark https://github.com/google/benchmark/archive/refs/tags/v1.9.5.tar.gz
      9631341c82bac4a288bef951f8b26b41f69021794184ece969f8473977eaa340
      BENCHMARK_ENABLE_TESTING=OFF BENCHMARK_ENABLE_INSTALL=OFF)
  endif()
endif()
