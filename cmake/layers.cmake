# Fused multiply-adds would make results differ between SIMD targets. Without traps, the compiler
# may vectorise a comparison; that changes no value.
set(SHAKEDOWN_ARITHMETIC_FLAGS -ffp-contract=off -fno-trapping-math)

add_library(shakedown_options INTERFACE)
target_include_directories(shakedown_options INTERFACE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src)
target_compile_options(shakedown_options INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:${SHAKEDOWN_ARITHMETIC_FLAGS};-Wall;-Wextra;-Wconversion>"
  $<$<AND:$<COMPILE_LANGUAGE:CXX>,$<BOOL:${SHAKEDOWN_WERROR}>>:-Werror>)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # GCC 12 sees an overlap in a literal plus a std::string (its bug 105329).
  target_compile_options(shakedown_options INTERFACE $<$<COMPILE_LANGUAGE:CXX>:-Wno-restrict>)
endif()

# add_layer(NAME FOLDER LIBRARY...): the library shakedown_NAME, from every source under FOLDER.
function(add_layer name folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(shakedown_${name} STATIC ${sources})
  target_link_libraries(shakedown_${name} PUBLIC shakedown_options ${ARGN})
endfunction()
