find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
nanobind_add_module(_core NB_SUPPRESS_WARNINGS ${sources})
target_link_libraries(_core PRIVATE graphmetry::graphmetry)
# Python may already have loaded a C++ runtime older than the compiler's, as in a conda environment.
include(CheckLinkerFlag)
check_linker_flag(CXX -static-libstdc++ GRAPHMETRY_HAS_STATIC_RUNTIME)
if(GRAPHMETRY_HAS_STATIC_RUNTIME AND LINUX)
  target_link_options(_core PRIVATE -static-libstdc++ LINKER:--exclude-libs,ALL)
endif()
# Libraries outside the loader's default path, as in a conda environment, must be found at run time.
set_target_properties(_core PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
nanobind_add_stub(core_stub MODULE _core OUTPUT _core.pyi
                  PYTHON_PATH $<TARGET_FILE_DIR:_core> DEPENDS _core)

install(TARGETS _core LIBRARY DESTINATION graphmetry COMPONENT python EXCLUDE_FROM_ALL)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/_core.pyi
        DESTINATION graphmetry COMPONENT python EXCLUDE_FROM_ALL)
