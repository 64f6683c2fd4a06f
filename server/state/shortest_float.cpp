#include "state/shortest_float.h"

#include <charconv>
#include <cmath>

char *tw_shortest_float(char out[TW_LONGEST_FLOAT], double value) {
    double size = std::fabs(value);
    bool is_everyday = size == 0 || (size >= 1e-5 && size < 1e15);
    auto format = is_everyday ? std::chars_format::fixed : std::chars_format::scientific;
    return std::to_chars(out, out + TW_LONGEST_FLOAT, value, format).ptr;
}
