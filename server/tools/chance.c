#include "tools/chance.h"

#include <xxhash.h>

uint64_t tw_chance_bits(tw_chance *chance) {
    chance->state = XXH3_64bits_withSeed("chance", 6, chance->state);
    return chance->state;
}
