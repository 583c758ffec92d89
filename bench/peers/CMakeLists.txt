# Plain programs that do one thing as fast as this very machine can, to be timed beside ours.
add_custom_target(peers)
foreach(peer ceilings bare_all_reduce overlap)
  add_executable(${peer} EXCLUDE_FROM_ALL ${peer}.cpp)
  target_link_libraries(${peer} PRIVATE shakedown_mpi)
  add_dependencies(peers ${peer})
endforeach()
target_link_libraries(ceilings PRIVATE openblas)
target_compile_options(ceilings PRIVATE -march=native -ffp-contract=fast -DHWY_WANT_AVX3_DL)
