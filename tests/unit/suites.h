// What every Check program shares: its entry point, and seeded numbers for property tests.
#pragma once

#include <check.h>
#include <stdint.h>

// Defined once in each program.
void tw_add_suites(SRunner *runner);

// Adds a suite with one test case to the runner, and returns that case for tcase_add_test.
TCase *tw_add_case(SRunner *runner, const char *name);

// The next number of the sequence that `state` was seeded for.
uint64_t tw_test_random(uint64_t *state);

// A number from 0 to bound - 1.
int tw_test_below(uint64_t *state, int bound);
