/* What every struct ks_sql_store shares. */
#pragma once

#include "runtime/sql/session.h"

#define KS_SQL_OFFSETS_MOVED "the stored offsets have moved, or have a new owner"
#define KS_SQL_LETTERS_GONE "some of these dead letters were replayed or deleted meanwhile"

/* From a query for topic, partition, next offset, leader epoch, owner epoch, cluster id, topic id,
 * format and group. */
struct ks_positions ks_sql_fetch_positions(struct ks_sink *sink, struct ks_arena *arena);

/* From the next fields: format, topic, partition, offset, and time in milliseconds. */
void ks_sql_next_letter(struct ks_sink *sink, struct ks_arena *arena, struct ks_message *message);

/* Moves the buffer's contents into the arena. */
struct ks_value ks_sql_finish_value(struct ks_buffer *bytes, struct ks_arena *arena);
