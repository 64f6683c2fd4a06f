#include "rig.h"

void tw_add_suites(SRunner *runner) {
    add_agreement_tests(runner);
    add_task_tests(runner);
}
