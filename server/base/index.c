// jansson's objects are hash tables with a random seed, which is what names from outside need.
#include "base/index.h"

#include <stdint.h>

void *tw_index_find(const tw_index *index, const char *name) {
    return (void *)(intptr_t)json_integer_value(json_object_get(index->addresses, name));
}

void tw_index_set(tw_index *index, const char *name, void *thing) {
    if (!index->addresses) {
        index->addresses = json_object();
    }
    json_object_set_new_nocheck(index->addresses, name, json_integer((intptr_t)thing));
}

void tw_index_remove(tw_index *index, const char *name) {
    json_object_del(index->addresses, name);
}

void tw_index_free(tw_index *index) {
    json_decref(index->addresses);
    index->addresses = NULL;
}
