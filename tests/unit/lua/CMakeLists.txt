file(GLOB tests CONFIGURE_DEPENDS *_test.c)
tw_unit_suite(lua SOURCES ${tests} rig.c suites.c LIBRARIES tw_lua)
