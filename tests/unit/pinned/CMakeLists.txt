tw_unit_suite(pinned SOURCES watching_test.c LIBRARIES tw_record)
target_compile_definitions(pinned_tests PRIVATE PINNED_FOLDER="${PROJECT_SOURCE_DIR}/tests/pinned")
