// A doubly linked ring whose links live inside the items. The list's head is a link too.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct tw_link {
    struct tw_link *previous;
    struct tw_link *next;
} tw_link;

// The item that holds `link` as its field `field`.
#define TW_ITEM(link, type, field) ((type *)(void *)((char *)(link)-offsetof(type, field)))

// The body must not remove `link`.
// NOLINTBEGIN(bugprone-macro-parentheses): `link` is being declared
#define TW_LIST_EACH(link, list)                                                                   \
    for (tw_link *link = (list)->next; (link) != (list); (link) = (link)->next)
// NOLINTEND(bugprone-macro-parentheses)

// Makes an empty list, or a link that is in no list.
static inline void tw_list_init(tw_link *list) {
    list->previous = list;
    list->next = list;
}

static inline bool tw_list_is_empty(const tw_link *list) {
    return list->next == list;
}

static inline void tw_list_insert_after(tw_link *place, tw_link *link) {
    link->previous = place;
    link->next = place->next;
    place->next->previous = link;
    place->next = link;
}

static inline void tw_list_append(tw_link *list, tw_link *link) {
    tw_list_insert_after(list->previous, link);
}

// Does nothing to a link that is in no list.
static inline void tw_list_remove(tw_link *link) {
    link->previous->next = link->next;
    link->next->previous = link->previous;
    tw_list_init(link);
}
