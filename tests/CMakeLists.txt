find_package(GTest CONFIG REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(unit_tests ${sources})
target_link_libraries(unit_tests PRIVATE shakedown_benchmarks shakedown_analysis GTest::gmock_main)
add_test(NAME unit COMMAND unit_tests --gtest_brief=1)

# These drive the program as its users do. test.sh puts their Python first on the PATH.
add_test(NAME program COMMAND ${CMAKE_COMMAND} -E env SHAKEDOWN_PROGRAM=$<TARGET_FILE:shakedown>
                              python3 -m pytest -q
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(unit program PROPERTIES TIMEOUT 1500)
