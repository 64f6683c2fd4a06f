// Finds things by name. Start from {0}. It copies the names, and does not own the things.
#pragma once

#include <jansson.h>

typedef struct {
    json_t *addresses;
} tw_index;

// NULL if there is none.
void *tw_index_find(const tw_index *index, const char *name);
void tw_index_set(tw_index *index, const char *name, void *thing);
void tw_index_remove(tw_index *index, const char *name);
void tw_index_free(tw_index *index);
