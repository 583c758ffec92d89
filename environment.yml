# The build's and the tests' needs from conda-forge, for machines without root.
name: shakedown
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gcc=15
  - gxx=15
  - cmake
  - ninja
  - openmpi=5
  - libboost-mpi
  - libboost-devel
  - hdf5=*=nompi*
  - libhwy
  - libhwloc
  - cli11
  - tomlplusplus
  - fmt
  - fast_float
  - nlohmann_json
  - zlib
  - liburing
  - isa-l
  - onednn=*=omp*
  - openblas=*=openmp*
  - gtest
  - gmock
  - python>=3.11
