/* All that a JSON Schema says of one value, with $ref and the combining keywords worked out. */
#pragma once

#include "compiler/formats/json/references.h"

enum rule_kind {
    RULE_NULL = 1,
    RULE_BOOLEAN = 2,
    RULE_INTEGER = 4,
    RULE_FRACTION = 8,
    RULE_NUMBER = RULE_INTEGER | RULE_FRACTION,
    RULE_STRING = 16,
    RULE_ARRAY = 32,
    RULE_OBJECT = 64,
    RULE_ANY = 127,
};

/* Zeroed, they allow anything. */
struct rules {
    KS_LIST(json_t *) schemas; /* each of which holds for the value, unless that is null */
    unsigned forbidden;        /* kinds */
    bool has_alternatives;     /* more holds for it, but what depends on the value */
};

struct rules_reader {
    struct references references;
    int level;
    size_t steps;
    bool failed; /* after a diagnostic */
};

/* Adds a schema, which may be NULL. */
void rules_add(struct rules_reader *r, struct rules *rules, json_t *schema);

/* The first value that any of the schemas gives to a keyword, or NULL. */
json_t *rules_get(const struct rules *rules, const char *keyword);

/* The kinds that the value can have. */
unsigned rules_kinds(const struct rules *rules);

/* Whoever recurses over schemas goes through these, which bound the depth and the work. When the
 * first returns false, there has been a diagnostic and the second is not called. */
bool rules_enter(struct rules_reader *r);
void rules_leave(struct rules_reader *r);

/* Reports the end of a sentence about the schema, and stops the reading. */
void rules_refuse(struct rules_reader *r, const char *why);

/* Counts work that does not recurse. False after a diagnostic. */
bool rules_spend(struct rules_reader *r, size_t steps);
