// A progress bar on standard error, drawn only on a terminal.
#pragma once

#include <stdint.h>

void tw_progress_show(int64_t done, int64_t total);
void tw_progress_clear(void);
