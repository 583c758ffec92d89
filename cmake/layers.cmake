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

# add_layer(NAME FOLDER LIBRARY...): the library shakedown_NAME, from every source under FOLDER
# that is not a module's.
function(add_layer name folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/kernels/.*(/cuda/[^/]*|_module)\\.cpp$")
  add_library(shakedown_${name} STATIC ${sources})
  target_link_libraries(shakedown_${name} PUBLIC shakedown_options ${ARGN})
endfunction()

# add_module(NAME SOURCES ... LIBRARIES ...): libshakedown_NAME.so, which the program loads on first use.
function(add_module name)
  cmake_parse_arguments(module "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_library(shakedown_${name} MODULE ${module_SOURCES})
  target_link_libraries(shakedown_${name} PRIVATE shakedown_options ${module_LIBRARIES})
  # An undefined symbol would otherwise show only on the machine that loads it.
  target_link_options(shakedown_${name} PRIVATE LINKER:--no-undefined)
  add_dependencies(shakedown shakedown_${name})
  install(TARGETS shakedown_${name} DESTINATION lib/shakedown)
endfunction()
