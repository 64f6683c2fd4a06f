#include "base/nearest.h"

#include <string.h>

#include "base/text.h"

enum { LONGEST_NAME = 63 };

static int smaller(int a, int b) {
    return a < b ? a : b;
}

static bool same_letter(char a, char b) {
    return tw_ascii_lower(a) == tw_ascii_lower(b);
}

// Insertions, deletions, changes and swaps of neighbours.
static int edit_distance(const char *a, int a_length, const char *b, int b_length) {
    int cost[LONGEST_NAME + 1][LONGEST_NAME + 1] = {{0}};
    for (int i = 0; i <= a_length; i++) {
        for (int j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            cost[i][j] = smaller(smaller(cost[i - 1][j], cost[i][j - 1]) + 1,
                                 cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1])) {
                cost[i][j] = smaller(cost[i][j], cost[i - 2][j - 2] + 1);
            }
        }
    }
    return cost[a_length][b_length];
}

void tw_nearest_offer(tw_nearest *nearest, const char *name) {
    int wanted_length = (int)strnlen(nearest->wanted, LONGEST_NAME);
    int length = (int)strnlen(name, LONGEST_NAME);
    int distance = edit_distance(nearest->wanted, wanted_length, name, length);
    int shorter = smaller(length, wanted_length);
    int longer = length + wanted_length - shorter;
    bool one_holds_the_other =
        shorter >= 3 && 3 * shorter >= longer && distance == longer - shorter;
    bool is_near = (distance <= (longer + 2) / 3 && distance < longer) || one_holds_the_other;
    if (is_near && (!nearest->best || distance < nearest->distance)) {
        nearest->best = name;
        nearest->distance = distance;
    }
}

void tw_error_unknown(tw_error *error, const char *kind, const tw_nearest *nearest) {
    if (nearest->best) {
        tw_error_set(error, "unknown %s \"%s\"; did you mean \"%s\"?", kind, nearest->wanted,
                     nearest->best);
    } else {
        tw_error_set(error, "unknown %s \"%s\"", kind, nearest->wanted);
    }
}

void tw_error_unknown_key(tw_error *error, const char *kind, const char *name, json_t *known) {
    tw_nearest nearest = {.wanted = name};
    for (void *at = json_object_iter(known); at; at = json_object_iter_next(known, at)) {
        tw_nearest_offer(&nearest, json_object_iter_key(at));
    }
    tw_error_unknown(error, kind, &nearest);
}
