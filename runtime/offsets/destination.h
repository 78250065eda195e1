/* What a pipeline fills: tables, topics, keys of Tile38, or a handler. They go by name alone, never
 * by server, so that a failover or a restored dump is still the same destination. */
#pragma once

#include "runtime/run/run.h"

struct ks_destination {
    const char *schema; /* NULL for the connection's own */
    const char *name;   /* a * stands for what each record fills in, such as its day */
};

struct ks_destinations {
    struct ks_destination *items;
    size_t count, capacity;
};

bool ks_fills_tables(const struct ks_run *run);

/* Wherever the program can send a record of this topic, less any name that needs a variable which
 * is not set. */
struct ks_destinations ks_destinations_of(const struct ks_run *run, const char *topic,
                                          struct ks_arena *arena);

bool ks_destinations_have(const struct ks_destinations *list, struct ks_destination wanted);

/* Is it that one, or does its * stand for a part of that one's name? */
bool ks_destination_covers(struct ks_destination pattern, struct ks_destination destination);

/* For messages, as: table "orders", "refunds". */
const char *ks_destinations_label(const struct ks_run *run, const struct ks_destinations *list,
                                  struct ks_arena *arena);
const char *ks_destination_label(const struct ks_run *run, struct ks_destination destination,
                                 struct ks_arena *arena);
