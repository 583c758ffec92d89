cmake_minimum_required(VERSION 3.25)
project(shakedown VERSION 0.1.0 LANGUAGES C CXX)

option(SHAKEDOWN_CUDA "Build the GPU modules if CUDA is found" ON)
option(SHAKEDOWN_TESTS "Build the tests" OFF)
option(SHAKEDOWN_WERROR "Treat compiler warnings as errors" OFF)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Modules lie beside the program, or in lib/shakedown once it is installed.
set(CMAKE_BUILD_RPATH "$ORIGIN;$ORIGIN/..")
set(CMAKE_INSTALL_RPATH "$ORIGIN/../lib/shakedown")
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

include(cmake/dependencies.cmake)
include(cmake/layers.cmake)
include(cmake/generated_sources.cmake)

# Each layer links only to those below it, so a call that points the wrong way fails to link.
add_layer(kernels kernels hwy::hwy hwy::hwy_contrib dnnl OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})
set_target_properties(shakedown_kernels PROPERTIES POSITION_INDEPENDENT_CODE ON)
# Only loops that ask for it are vectorised: the scalar target stays scalar, and the loops of
# scattered loads and stores are faster so.
target_compile_options(shakedown_kernels PRIVATE
  "$<$<COMPILE_LANGUAGE:CXX>:$<$<CONFIG:Release>:-O2>;-fno-tree-slp-vectorize>")
# Networks need not give the same bits on every target. Their tiles read bf16 pairs as floats.
file(GLOB network_loops kernels/nn/cpu/*_loops.cpp)
set_source_files_properties(${network_loops} PROPERTIES COMPILE_OPTIONS "-ffp-contract=fast;-fno-math-errno")
set_source_files_properties(kernels/blas/tiled_product.cpp PROPERTIES COMPILE_OPTIONS -fno-strict-aliasing)
add_layer(base src/base fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)
add_layer(mpi mpi shakedown_base shakedown_kernels Boost::mpi Boost::serialization MPI::MPI_CXX)
add_layer(system src/system shakedown_base hwloc OpenMP::OpenMP_CXX)
add_layer(results src/results shakedown_base hdf5::hdf5_hl hdf5::hdf5)
add_layer(data src/data shakedown_mpi shakedown_system FastFloat::fast_float ZLIB::ZLIB uring)
add_layer(harness src/harness shakedown_data shakedown_results
          tomlplusplus::tomlplusplus ZLIB::ZLIB)
add_generated_sources(shakedown_harness)
add_layer(analysis src/analysis shakedown_harness)
add_layer(benchmarks src/benchmarks shakedown_harness isal)
add_layer(cli src/cli shakedown_benchmarks shakedown_analysis CLI11::CLI11)

add_executable(shakedown src/main.cpp)
target_link_libraries(shakedown PRIVATE shakedown_cli)
install(TARGETS shakedown)

add_module(openblas SOURCES kernels/blas/openblas_module.cpp LIBRARIES openblas)
if(SHAKEDOWN_CUDA)
  include(cmake/cuda.cmake)
endif()

include(cmake/package.cmake)
add_subdirectory(bench/peers)
if(SHAKEDOWN_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
