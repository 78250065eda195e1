/* The change events of MongoDB, whose rows are documents. */
#pragma once

#include "compiler/plan/changes.h"

/* Are the stream's events such? Reports `fields` that are given for any other schema. */
bool documents_expected(struct lowering *l, const struct stream *stream);

/* The record's key, with its `id` as a plain value. */
const struct expr *documents_key(struct lowering *l, const struct expr *key);

/* Returns whether the record's value can be one. */
bool documents_event(struct lowering *l, struct event *event, const struct record *record);
