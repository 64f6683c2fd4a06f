// The C++ library's shortest float printer, for C.
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

enum { TW_LONGEST_FLOAT = 32 };

// Writes the fewest digits that read back as `value`, and returns the end of what it wrote.
char *tw_shortest_float(char out[TW_LONGEST_FLOAT], double value);

#ifdef __cplusplus
}
#endif
