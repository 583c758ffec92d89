# The modules that need NVIDIA's libraries. Each is built if its library is found.
find_package(CUDAToolkit 12 QUIET)
if(NOT CUDAToolkit_FOUND OR NOT CUDAToolkit_NVCC_EXECUTABLE)
  message(STATUS "No CUDA toolkit of version 12 or later: building for CPUs only")
  return()
endif()

set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE} CACHE FILEPATH "nvcc")
set(CMAKE_CUDA_HOST_COMPILER ${CMAKE_CXX_COMPILER} CACHE FILEPATH "nvcc's host compiler")
set(CMAKE_CUDA_ARCHITECTURES 80-real 90 CACHE STRING "Machine code, and PTX for newer GPUs")
enable_language(CUDA)
if(CMAKE_VERSION VERSION_LESS 3.25.2)  # which does not know that nvcc has C++20
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
endif()
set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CUDA_RUNTIME_LIBRARY None)

file(GLOB_RECURSE kernel_sources CONFIGURE_DEPENDS kernels/*.cu)
add_module(cuda SOURCES ${kernel_sources} kernels/device/cuda/module.cpp kernels/device/cuda/runtime.cpp
           LIBRARIES shakedown_kernels fmt::fmt CUDA::cudart_static)
# Without fused multiply-adds, the shared formulas give the host's bits.
target_compile_options(shakedown_cuda PRIVATE
  "$<$<COMPILE_LANGUAGE:CUDA>:--fmad=false;-lineinfo;-Xptxas=--warn-on-spills,--warn-on-local-memory-usage>"
  "$<$<AND:$<COMPILE_LANGUAGE:CUDA>,$<BOOL:${SHAKEDOWN_WERROR}>>:--Werror=all-warnings>")

if(TARGET CUDA::cublasLt)
  add_module(cublas SOURCES kernels/device/cuda/cublas.cpp LIBRARIES shakedown_kernels fmt::fmt CUDA::cublasLt)
endif()

find_library(NCCL_LIBRARY nccl HINTS ${CUDAToolkit_LIBRARY_DIR} ENV NCCL_ROOT PATH_SUFFIXES lib)
find_path(NCCL_INCLUDE_DIR nccl.h HINTS ${CUDAToolkit_INCLUDE_DIRS} ENV NCCL_ROOT PATH_SUFFIXES include)
if(NCCL_LIBRARY AND NCCL_INCLUDE_DIR)
  add_module(nccl SOURCES kernels/device/cuda/nccl.cpp LIBRARIES fmt::fmt CUDA::toolkit ${NCCL_LIBRARY})
  target_include_directories(shakedown_nccl SYSTEM PRIVATE ${NCCL_INCLUDE_DIR})
else()
  message(STATUS "No NCCL (set NCCL_ROOT): ranks on different GPUs cannot work together")
endif()
