file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(graphmetry_tests ${sources})
target_include_directories(graphmetry_tests PRIVATE . ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(graphmetry_tests PRIVATE graphmetry::graphmetry GTest::gtest_main)
# The library is what must be fast; the tests compile several times faster like this.
target_compile_options(graphmetry_tests PRIVATE $<$<CONFIG:Release>:-O1>)

include(GoogleTest)
gtest_discover_tests(graphmetry_tests DISCOVERY_MODE PRE_TEST)
