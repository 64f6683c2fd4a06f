add_executable(tickwork
  check.c
  command.c
  diff.c
  explore.c
  headless.c
  lockstep.c
  main.c
  match.c
  new.c
  printer.c
  profiling.c
  progress.c
  replay.c
  run.c
  serve.c
  set_up.c
  test.c
  test_report.c)
target_link_libraries(tickwork PRIVATE tw_basic tw_host tw_record tw_tools)
tw_embed(tickwork tw_templates templates)
# Only the float printer is C++: linking it in spares every start a shared library.
target_link_options(tickwork PRIVATE -static-libstdc++ -static-libgcc)
set_target_properties(tickwork PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/parts/cli)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/parts/cli/cli SYMBOLIC)
target_include_directories(tickwork PRIVATE ${PROJECT_BINARY_DIR}/parts/cli)
