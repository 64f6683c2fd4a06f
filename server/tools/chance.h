// Seeded numbers for the tools' own choices. A room's numbers never come from here.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Any value is a seed.
typedef struct {
    uint64_t state;
} tw_chance;

uint64_t tw_chance_bits(tw_chance *chance);

// From 0 to bound - 1; the bound is above 0.
static inline size_t tw_chance_below(tw_chance *chance, size_t bound) {
    return tw_chance_bits(chance) % bound;
}

static inline bool tw_chance_one_in(tw_chance *chance, size_t odds) {
    return tw_chance_below(chance, odds) == 0;
}

// From 0 up to 1.
static inline double tw_chance_fraction(tw_chance *chance) {
    return (double)(tw_chance_bits(chance) >> 11) * 0x1p-53;
}
