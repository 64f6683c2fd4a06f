// The order of a table's members in a snapshot: those that are kept first, and by key.
#pragma once

#include "state/node.h"

// Copies `count` members, whose keys are all text, into `ordered`.
void tw_order_members(const tw_snapshot *snapshot, const tw_node *members, size_t count,
                      tw_node *ordered);
