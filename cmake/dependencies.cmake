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

# conda-forge's hwloc.pc asks for a libxml2 file that it does not install.
find_library(HWLOC_LIBRARY hwloc REQUIRED)
find_path(HWLOC_INCLUDE_DIR hwloc.h REQUIRED)
add_library(hwloc UNKNOWN IMPORTED)
set_target_properties(hwloc PROPERTIES IMPORTED_LOCATION ${HWLOC_LIBRARY}
                                       INTERFACE_INCLUDE_DIRECTORIES ${HWLOC_INCLUDE_DIR})
