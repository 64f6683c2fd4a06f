tw_unit_suite(record SOURCES damage_test.c LIBRARIES tw_record)
