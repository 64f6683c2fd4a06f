tw_unit_suite(host
  SOURCES journal_test.c message_test.c pace_test.c suites.c
  LIBRARIES tw_host -Wl,--wrap=pwrite -Wl,--wrap=fdatasync)
