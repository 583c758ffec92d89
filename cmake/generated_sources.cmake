# Adds to `target` the text of inputs/ and the facts of this build.
function(add_generated_sources target)
  set(folder ${PROJECT_BINARY_DIR}/generated)

  file(GLOB_RECURSE inputs CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/inputs inputs/*.toml)
  foreach(input ${inputs})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS inputs/${input})
    file(READ inputs/${input} text)
    string(APPEND entries "      {\"${input}\", R\"toml(${text})toml\"},\n")
  endforeach()
  configure_file(cmake/built_in_inputs.cpp.in ${folder}/built_in_inputs.cpp @ONLY)

  string(TOUPPER ${CMAKE_BUILD_TYPE} type)
  string(JOIN " " flags ${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${type}} ${SHAKEDOWN_ARITHMETIC_FLAGS})
  if(flags MATCHES "-O[23]" AND NOT flags MATCHES "-fsanitize|--coverage" AND NOT type STREQUAL DEBUG)
    set(optimised true)
  else()
    set(optimised false)
  endif()
  configure_file(cmake/build_info.cpp.in ${folder}/build_info.cpp @ONLY)
  # The commit changes without CMake running again, so every build looks it up.
  add_custom_target(commit
    COMMAND ${CMAKE_COMMAND} -D OUTPUT=${folder}/commit.inc -P cmake/write_commit.cmake
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    BYPRODUCTS ${folder}/commit.inc)
  add_dependencies(${target} commit)

  target_sources(${target} PRIVATE ${folder}/built_in_inputs.cpp ${folder}/build_info.cpp)
endfunction()
