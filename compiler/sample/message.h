/* A Kafka record from its description as plain data: {topic, key, value, headers, timestamp}. */
#pragma once

#include "compiler/plan/plan.h"
#include "runtime/source/source.h"

/* A record of the plan's first topic, if that is known by name, with nothing in it. */
struct ks_message message_blank(const struct plan *plan, int64_t offset);

/* Overwrites what the node gives, with memory from `arena`. A mistake in the description is a
 * diagnostic; a key or value that does not fit its schema makes the message a bad record. */
void message_from_node(struct compilation *c, const struct plan *plan, const struct node *node,
                       struct ks_arena *arena, struct ks_message *message);
