# `cpack` in the build folder makes a .deb.
install(FILES README.md DESTINATION share/doc/shakedown)
install(DIRECTORY docs inputs slurm DESTINATION share/doc/shakedown)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Shakedown developers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Benchmark suite for machine-learning clusters")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_STRIP_FILES ON)
# The package must install where NVIDIA's libraries are absent, so what their modules link to is not
# scanned: the program's own needs are, and the rest are named.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "openmpi-bin, libopenblas0-openmp")
set(CPACK_PROJECT_CONFIG_FILE ${PROJECT_SOURCE_DIR}/cmake/package_depends.cmake)
set(CPACK_SCANNED_PROGRAM ${PROJECT_BINARY_DIR}/shakedown)
include(CPack)
