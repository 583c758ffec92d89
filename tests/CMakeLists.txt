find_package(GTest CONFIG REQUIRED)
find_package(Boost CONFIG REQUIRED COMPONENTS context)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_test.cpp)
add_library(test_bodies OBJECT ${sources} fuzz/parsers.cpp)
target_link_libraries(test_bodies PUBLIC shakedown_benchmarks shakedown_analysis GTest::gmock_main)
add_executable(unit_tests)
target_link_libraries(unit_tests PRIVATE test_bodies)
add_test(NAME unit COMMAND unit_tests --gtest_brief=1)

# The emulator's objects take the place of the loader of GPU modules, in programs of their own.
set(emulator_folder support/emulator)
add_library(emulator OBJECT ${emulator_folder}/kernels.cpp ${emulator_folder}/modules.cpp
            ${emulator_folder}/runtime.cpp ${emulator_folder}/simt.cpp ${emulator_folder}/stream.cpp)
target_link_libraries(emulator PUBLIC shakedown_mpi Boost::context)
set(sanitizers -fsanitize=address,alignment,bounds,shift,integer-divide-by-zero -fno-sanitize-recover=all)
target_compile_options(emulator PUBLIC ${sanitizers} -O1 -g1 -Wno-unknown-pragmas)
target_link_options(emulator PUBLIC ${sanitizers})

add_executable(shakedown_emulated ${PROJECT_SOURCE_DIR}/src/main.cpp)
target_link_libraries(shakedown_emulated PRIVATE emulator shakedown_cli)
add_executable(emulated_tests ${emulator_folder}/emulator_faults.cpp)
target_link_libraries(emulated_tests PRIVATE emulator test_bodies)
add_test(NAME emulated COMMAND emulated_tests --gtest_brief=1 --gtest_filter=*Gpu*:Emulator.*)

add_library(nvidia-ml SHARED support/fake_nvml.cpp)
set_target_properties(nvidia-ml PROPERTIES SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY fake_nvml)
add_executable(all_reduce_check mpi/all_reduce_check.cpp)
target_link_libraries(all_reduce_check PRIVATE shakedown_mpi)
add_executable(simulated_fleet benchmarks/health/simulated_fleet.cpp)
target_link_libraries(simulated_fleet PRIVATE shakedown_benchmarks)

# These drive the program as its users do. test.sh puts their Python first on the PATH.
add_test(NAME program COMMAND ${CMAKE_COMMAND} -E env SHAKEDOWN_PROGRAM=$<TARGET_FILE:shakedown>
                              python3 -m pytest -q
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(unit emulated program PROPERTIES TIMEOUT 1500)
