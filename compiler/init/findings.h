/* What `kspec init` has learned of a topic. It holds names and counts, and nothing of a record's
 * data, so none of that can get into the spec. */
#pragma once

#include <string.h>

#include "compiler/init/json_columns.h"
#include "runtime/formats/window.h"
#include "runtime/source/topic_policy.h"

enum changes {
    CHANGES_NONE,
    CHANGES_ROWS,      /* Debezium's events */
    CHANGES_FLATTENED, /* their rows alone, with `__deleted` */
    CHANGES_DOCUMENTS, /* those of MongoDB */
};

/* The keys, or the values. */
struct part_findings {
    bool is_key;
    const char *format;  /* NULL when no record has such a part */
    const char *framing; /* NULL without a registry */
    enum ks_window_kind window;
    const char *doubt; /* about the format, as a comment; or NULL */

    struct ks_strings members;   /* the names of its fields; none unless they can be columns */
    struct json_columns columns; /* of schemaless JSON */
    const char *delimiter;       /* of CSV */
    enum changes changes;

    const char *strategy;       /* NULL for the default one */
    struct ks_strings subjects; /* where no strategy finds them */
    struct ks_strings records;  /* the full names, where the topic has several kinds */
    int oldest_version;         /* among the sampled records */
};

struct findings {
    const char *topic;
    size_t records, tombstones; /* in the sample */
    bool is_whole;              /* the sample is all of the topic */
    enum ks_cleanup cleanup;
    struct part_findings key, value;
    bool value_repeats_key;
};

/* How many of the key's fields the value has too. */
static inline size_t findings_count_shared(const struct part_findings *key,
                                           const struct part_findings *value)
{
    size_t count = 0;
    ks_each(name, &key->members)
        ks_each(other, &value->members)
            count += strcmp(*name, *other) == 0;
    return count;
}
