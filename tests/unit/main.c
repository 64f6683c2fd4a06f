#include "suites.h"

#include <stdlib.h>

// Only there to end a hang: a sanitized build on a busy machine must stay far below it.
enum { TIMEOUT_SECONDS = 120 };

TCase *tw_add_case(SRunner *runner, const char *name) {
    Suite *suite = suite_create(name);
    TCase *tests = tcase_create(name);
    tcase_set_timeout(tests, TIMEOUT_SECONDS);
    suite_add_tcase(suite, tests);
    srunner_add_suite(runner, suite);
    return tests;
}

// SplitMix64.
uint64_t tw_test_random(uint64_t *state) {
    uint64_t mixed = *state += 0x9e3779b97f4a7c15U;
    mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9U;
    mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111ebU;
    return mixed ^ (mixed >> 31);
}

int tw_test_below(uint64_t *state, int bound) {
    return (int)(tw_test_random(state) % (uint64_t)bound);
}

int main(void) {
    SRunner *runner = srunner_create(NULL);
    tw_add_suites(runner);
    srunner_run_all(runner, CK_ENV);
    int passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
