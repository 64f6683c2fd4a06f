// The bytes written here are part of the recording format: see "The hash" in proto/recording.md.
#include <xxhash.h>

#include "state/node.h"

static void add_tagged(tw_buffer *out, char tag, uint64_t number, size_t bytes) {
    char *end = tw_buffer_reserve(out, 1 + bytes);
    end[0] = tag;
    for (size_t i = 0; i < bytes; i++) {
        end[1 + i] = (char)(number >> (8 * i));
    }
    out->length += 1 + bytes;
}

static void add_span(tw_buffer *out, char tag, const tw_snapshot *snapshot, tw_span span) {
    add_tagged(out, tag, span.length, sizeof span.length);
    tw_buffer_add(out, tw_span_text(snapshot, span), span.length);
}

static void add_node(tw_buffer *out, const tw_snapshot *snapshot, const tw_node *node) {
    static const char tags[] = {
        [TW_NODE_NULL] = 'n',    [TW_NODE_FALSE] = 'f', [TW_NODE_TRUE] = 't',
        [TW_NODE_INTEGER] = 'i', [TW_NODE_FLOAT] = 'd', [TW_NODE_STRING] = 's',
        [TW_NODE_ARRAY] = 'a',   [TW_NODE_OBJECT] = 'o'};
    char tag = tags[node->kind];
    if (node->kind == TW_NODE_INTEGER || node->kind == TW_NODE_FLOAT) {
        add_tagged(out, tag, (uint64_t)node->integer, sizeof node->integer);
    } else if (node->kind == TW_NODE_STRING) {
        add_span(out, tag, snapshot, node->string);
    } else if (!tw_is_table(node)) {
        tw_buffer_add_char(out, tag);
    } else {
        add_tagged(out, tag, node->members.length, sizeof node->members.length);
        for (uint32_t i = 0; i < node->members.length; i++) {
            const tw_node *member = &tw_members(snapshot, node)[i];
            if (node->kind == TW_NODE_OBJECT) {
                add_span(out, member->key_kind == TW_BY_INTEGER ? '#' : 's', snapshot, member->key);
            }
            add_node(out, snapshot, member);
        }
    }
}

uint64_t tw_snapshot_hash(const tw_snapshot *snapshots, size_t count) {
    tw_buffer bytes = {0};
    for (size_t i = 0; i < count; i++) {
        add_node(&bytes, &snapshots[i], tw_root(&snapshots[i]));
    }
    uint64_t hash = XXH3_64bits(bytes.data, bytes.length);
    tw_buffer_free(&bytes);
    return hash;
}
