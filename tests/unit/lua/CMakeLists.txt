file(GLOB tests CONFIGURE_DEPENDS *_test.c)
tw_unit_suite(lua SOURCES ${tests} rig.c suites.c LIBRARIES tw_lua PkgConfig::sleef Threads::Threads)
target_compile_definitions(lua_tests PRIVATE
  AGREEMENT_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/agreement")
