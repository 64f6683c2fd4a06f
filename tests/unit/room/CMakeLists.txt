tw_unit_suite(room SOURCES overlap_test.c room_test.c LIBRARIES tw_room)
