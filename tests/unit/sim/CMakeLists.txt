tw_unit_suite(sim SOURCES sim_test.c LIBRARIES tw_sim)
