tw_unit_suite(base SOURCES base_test.c LIBRARIES tw_base)
