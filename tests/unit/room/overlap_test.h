#pragma once

#include "suites.h"

void tw_add_overlap_tests(SRunner *runner);
