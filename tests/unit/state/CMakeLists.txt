tw_unit_suite(state SOURCES state_test.c LIBRARIES tw_state)
