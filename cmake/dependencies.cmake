# Plain find_package throughout, so that a site's own MPI and HDF5 modules work.
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS C CXX)
find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS mpi serialization)
find_package(HDF5 1.10.7 REQUIRED COMPONENTS C HL)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
foreach(package hwy CLI11 tomlplusplus fmt FastFloat nlohmann_json)
  find_package(${package} CONFIG REQUIRED)
endforeach()

# For libraries whose own package files are missing, or ask for things that we do not use.
function(find_plain_library name header)
  find_library(${name}_LIBRARY ${name} REQUIRED)
  find_path(${name}_INCLUDE_DIR ${header} PATH_SUFFIXES ${name} REQUIRED)
  add_library(${name} UNKNOWN IMPORTED)
  set_target_properties(${name} PROPERTIES IMPORTED_LOCATION ${${name}_LIBRARY}
                                           INTERFACE_INCLUDE_DIRECTORIES ${${name}_INCLUDE_DIR})
endfunction()
find_plain_library(hwloc hwloc.h)
find_plain_library(dnnl oneapi/dnnl/dnnl.hpp)
find_plain_library(openblas openblas_config.h)
