// Every object is sorted for every capture, so what moves is a key's first bytes as one number, and
// only a tie looks at the member.
#include "state/member_order.h"

#include <stdlib.h>

#include "base/alloc.h"

enum { FEW_MEMBERS = 8, STACKED_MEMBERS = 128 };

typedef struct {
    uint64_t prefix;
    const tw_node *member;
} ticket;

static tw_span original_key(const tw_snapshot *snapshot, const tw_node *node) {
    tw_span original = {.start = node->key.start + node->key.length};
    memcpy(&original.length, tw_span_text(snapshot, original), sizeof original.length);
    original.start += sizeof original.length;
    return original;
}

static int compare_members(const tw_snapshot *snapshot, const tw_node *a, const tw_node *b) {
    if ((a->left_out != TW_KEPT) != (b->left_out != TW_KEPT)) {
        return a->left_out != TW_KEPT ? 1 : -1;
    }
    int order = tw_compare_spans(snapshot, a->key, snapshot, b->key);
    if (order != 0) {
        return order;
    }
    if (a->left_out != b->left_out || a->key_kind != b->key_kind) {
        return a->left_out != b->left_out ? a->left_out - b->left_out : a->key_kind - b->key_kind;
    }
    if (a->key_kind != TW_BY_REPAIRED_STRING) {
        return 0;
    }
    return tw_compare_spans(snapshot, original_key(snapshot, a), snapshot,
                            original_key(snapshot, b));
}

static uint64_t prefix_of(const tw_snapshot *snapshot, const tw_node *member) {
    if (member->left_out != TW_KEPT) {
        return UINT64_MAX;
    }
    const unsigned char *text = (const unsigned char *)tw_span_text(snapshot, member->key);
    uint64_t prefix = 0;
    for (uint32_t i = 0; i < member->key.length && i < sizeof prefix; i++) {
        prefix |= (uint64_t)text[i] << (56 - 8 * i);
    }
    return prefix;
}

static inline bool precedes(const tw_snapshot *snapshot, const ticket *a, const ticket *b) {
    return a->prefix != b->prefix ? a->prefix < b->prefix
                                  : compare_members(snapshot, a->member, b->member) < 0;
}

static void sort_few(const tw_snapshot *snapshot, ticket *tickets, size_t count) {
    for (size_t i = 1; i < count; i++) {
        ticket moved = tickets[i];
        size_t place = i;
        for (; place > 0 && precedes(snapshot, &moved, &tickets[place - 1]); place--) {
            tickets[place] = tickets[place - 1];
        }
        tickets[place] = moved;
    }
}

// A merge sort. `spare` has room for half of the tickets.
static void sort(const tw_snapshot *snapshot, ticket *tickets, size_t count, ticket *spare) {
    if (count <= FEW_MEMBERS) {
        sort_few(snapshot, tickets, count);
        return;
    }
    size_t half = count / 2;
    sort(snapshot, tickets, half, spare);
    sort(snapshot, tickets + half, count - half, spare);
    memcpy(spare, tickets, half * sizeof *spare);
    size_t left = 0;
    for (size_t right = half; left < half && right < count;) {
        bool takes_right = precedes(snapshot, &tickets[right], &spare[left]);
        tickets[left + right - half] = *(takes_right ? &tickets[right] : &spare[left]);
        right += takes_right;
        left += !takes_right;
    }
    memcpy(tickets + count - (half - left), spare + left, (half - left) * sizeof *spare);
}

void tw_order_members(const tw_snapshot *snapshot, const tw_node *members, size_t count,
                      tw_node *ordered) {
    ticket stacked[STACKED_MEMBERS * 2];
    ticket *tickets =
        count <= STACKED_MEMBERS ? stacked : tw_realloc(NULL, count * 2 * sizeof *tickets);
    for (size_t i = 0; i < count; i++) {
        tickets[i] = (ticket){prefix_of(snapshot, &members[i]), &members[i]};
    }
    sort(snapshot, tickets, count, tickets + count);
    for (size_t i = 0; i < count; i++) {
        ordered[i] = *tickets[i].member;
    }
    if (tickets != stacked) {
        free(tickets);
    }
}
