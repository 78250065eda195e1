#include "runtime/catalogue/obstacle.h"

#include <string.h>

#include "runtime/catalogue/quote.h"

struct subject {
    struct ks_arena *arena;
    const struct ks_write *write;
    const struct ks_live_table *live;
};

bool ks_keys_are_unique(const struct ks_write *write, const struct ks_live_table *live)
{
    ks_each(key, &live->unique_keys)
        if (key->count == (size_t)write->key_count && ks_keys_among(write, key) == key->count)
            return true;
    return false;
}

static bool fills(const struct subject *s, const char *name)
{
    return ks_cell_named(s->write, name) >= 0;
}

/* A key that a sequence completes is new in every row, and so says nothing about the records. */
static bool is_surrogate(const struct subject *s, const struct ks_strings *key)
{
    ks_each(name, key)
        if (!fills(s, *name) && ks_live_quirk(s->live, "sequence", *name))
            return true;
    return false;
}

/* The primary key comes last, since it is missing from unique_keys if it can be deferred. */
static struct ks_strings unique_key(const struct subject *s, size_t index)
{
    if (index < s->live->unique_keys.count)
        return s->live->unique_keys.items[index];
    struct ks_strings primary = {0};
    ks_each(column, &s->live->columns)
        if (column->primary)
            ks_push(s->arena, &primary, column->name);
    return primary;
}

/* A unique key that has all of the write's keys and more, unless those pick one row anyway. */
static struct ks_strings wider_key(const struct subject *s)
{
    struct ks_strings wider = {0};
    for (size_t i = 0; i <= s->live->unique_keys.count; i++) {
        struct ks_strings key = unique_key(s, i);
        size_t shared = ks_keys_among(s->write, &key);
        if (key.count && shared == key.count)
            return (struct ks_strings){0};
        if (!wider.count && shared == (size_t)s->write->key_count && !is_surrogate(s, &key))
            wider = key;
    }
    return wider;
}

static struct ks_obstacle partial_key(const struct subject *s)
{
    struct ks_strings key = wider_key(s), unfilled = {0};
    if (!key.count)
        return (struct ks_obstacle){0};
    ks_each(name, &key)
        if (!fills(s, *name))
            ks_push(s->arena, &unfilled, *name);
    const char *all = ks_join(s->arena, &key, ", ");
    const char *help = ks_format(s->arena, "set `keys: [%s]`", all);
    if (unfilled.count)
        help = ks_format(s->arena, "%s, and fill %s with `insert_field`", help,
                         ks_join(s->arena, &unfilled, ", "));
    return (struct ks_obstacle){
        KS_PARTIAL_KEY,
        ks_format(s->arena,
                  "the keys are only part of the unique key (%s) of table \"%s\", so one upsert "
                  "could overwrite several rows",
                  all, s->live->name),
        help,
    };
}

static bool records_can_clash(const struct subject *s)
{
    ks_each(key, &s->live->unique_keys)
        ks_each(name, key)
            if ((fills(s, *name) || ks_live_column(s->live, *name)->generated) &&
                !is_surrogate(s, key))
                return true;
    return ks_live_quirk(s->live, "other-unique", NULL);
}

static struct ks_obstacle nothing_clashes(const struct subject *s)
{
    if (records_can_clash(s))
        return (struct ks_obstacle){0};
    return (struct ks_obstacle){
        KS_NOTHING_CLASHES,
        ks_format(s->arena,
                  "insert_ignore would ignore nothing: it has no keys, and no unique constraint of "
                  "table \"%s\" covers the records' columns",
                  s->live->name),
        "add `keys: [id]`, the columns by which a record is a duplicate",
    };
}

static struct ks_obstacle sets_distribution(const struct subject *s, const char *name)
{
    return (struct ks_obstacle){
        KS_DISTRIBUTION,
        ks_format(s->arena,
                  "no update can set \"%s\", by which the rows of table \"%s\" are distributed",
                  name, s->live->name),
        "add it to `keys` if it never changes, or make the table again, distributed by its keys",
    };
}

/* What a write's statements do. */
enum {
    INSERTS = 1 << 0,
    ON_CONFLICT = 1 << 1,
    DO_UPDATE = 1 << 2,
    WHERE_ABSENT = 1 << 3,
    LOOKS_UP = 1 << 4,
    UPDATES = 1 << 5,
    DELETES = 1 << 6,
    TRUNCATES = 1 << 7,
};

static int actions(const struct subject *s)
{
    bool has_arbiter = !s->write->key_count || ks_keys_are_unique(s->write, s->live);
    switch (s->write->op) {
    case KS_INSERT:
        return INSERTS;
    case KS_INSERT_IGNORE:
        return INSERTS | (has_arbiter ? ON_CONFLICT : WHERE_ABSENT | LOOKS_UP);
    case KS_UPSERT:
        return INSERTS |
               (has_arbiter ? ON_CONFLICT | DO_UPDATE : WHERE_ABSENT | LOOKS_UP | UPDATES);
    case KS_UPDATE:
        return LOOKS_UP | UPDATES;
    case KS_DELETE:
        return LOOKS_UP | DELETES;
    default:
        return s->write->by_delete ? DELETES : TRUNCATES;
    }
}

/* The quirks that runtime/targets/postgres/policies.c finds, and the actions that each is in the
 * way of. ON CONFLICT fails aloud at a hidden row, so it may go on under a policy that
 * hides some. */
static const struct barrier {
    const char *quirk;
    int stops;
    enum ks_obstacle_kind kind;
    const char *effect;
} barriers[] = {
    {"view-bars-insert", INSERTS, KS_VIEW, "INSERT"},
    {"view-bars-update", UPDATES, KS_VIEW, "UPDATE"},
    {"view-bars-delete", DELETES | TRUNCATES, KS_VIEW, "DELETE"},
    {"denies-insert", INSERTS, KS_ROW_SECURITY, "has no policy that lets the role INSERT"},
    {"denies-update", DO_UPDATE | UPDATES, KS_ROW_SECURITY,
     "has no policy that lets the role UPDATE"},
    {"denies-delete", DELETES, KS_ROW_SECURITY, "has no policy that lets the role DELETE"},
    {"denies-truncate", TRUNCATES, KS_ROW_SECURITY, "has no policy that lets the role DELETE"},
    {"denies-select", DO_UPDATE | LOOKS_UP, KS_ROW_SECURITY,
     "has no policy that lets the role SELECT"},
    {"hides-update", UPDATES, KS_ROW_SECURITY, "can hide the row that an UPDATE is meant for"},
    {"hides-delete", DELETES, KS_ROW_SECURITY, "can hide the row that a DELETE is meant for"},
    {"hides-truncate", TRUNCATES, KS_ROW_SECURITY, "can hide rows from the DELETE that empties it"},
    {"hides-select", LOOKS_UP, KS_ROW_SECURITY, "can hide the row that has a record's keys"},
    {"ignores-insert", INSERTS, KS_RULE, "turns every INSERT into nothing"},
    {"ignores-update", UPDATES, KS_RULE, "turns every UPDATE into nothing"},
    {"ignores-delete", DELETES, KS_RULE, "turns every DELETE into nothing"},
    {"ignores-truncate", TRUNCATES, KS_RULE, "turns the DELETE that empties it into nothing"},
    {"bars-on-conflict", ON_CONFLICT, KS_RULE,
     "keeps PostgreSQL from running INSERT ... ON CONFLICT"},
    {"follows-insert", WHERE_ABSENT, KS_RULE, "would miss the rows of INSERT ... WHERE NOT EXISTS"},
};

/* The quirk names a rule, or a restrictive policy, which no other policy can make up for. */
static struct ks_obstacle explain(const struct subject *s, const struct barrier *barrier,
                                  const char *name)
{
    if (barrier->kind == KS_VIEW)
        return (struct ks_obstacle){
            KS_VIEW, ks_format(s->arena, "view \"%s\" takes no %s", s->live->name, barrier->effect),
            ks_format(s->arena, "write to its table, or give it an INSTEAD OF %s trigger",
                      barrier->effect)};
    const char *table = ks_sql_table(s->arena, s->live->schema, s->live->name);
    const char *culprit = "row security";
    const char *help = ks_format(
        s->arena, "let the role reach every row: CREATE POLICY kspec ON %s TO <role> USING (true);",
        table);
    if (barrier->kind == KS_RULE) {
        culprit = ks_format(s->arena, "rule \"%s\"", name);
        help = ks_format(s->arena, "have a trigger do its work, and DROP RULE %s ON %s;",
                         ks_sql_name(s->arena, name), table);
    } else if (name) {
        culprit = ks_format(s->arena, "policy \"%s\"", name);
        help = ks_format(s->arena, "leave the role out: ALTER POLICY %s ON %s TO <other roles>;",
                         ks_sql_name(s->arena, name), table);
    }
    return (struct ks_obstacle){
        barrier->kind,
        ks_format(s->arena, "%s of table \"%s\" %s", culprit, s->live->name, barrier->effect),
        help,
    };
}

struct ks_obstacle ks_find_obstacle(struct ks_arena *arena, const struct ks_write *write,
                                    const struct ks_live_table *live)
{
    const struct subject s = {arena, write, live};
    for (size_t i = 0; i < KS_COUNT(barriers); i++) {
        const struct ks_quirk *quirk = ks_live_quirk(live, barriers[i].quirk, NULL);
        if (quirk && barriers[i].stops & actions(&s))
            return explain(&s, &barriers[i], *quirk->name ? quirk->name : NULL);
    }
    bool updates = write->op == KS_UPSERT || write->op == KS_UPDATE;
    for (int cell = write->key_count; updates && cell < write->column_count; cell++) {
        const char *name = write->table->columns[write->columns[cell]].name;
        if (ks_live_quirk(live, "distribution", name))
            return sets_distribution(&s, name);
    }
    if (write->op == KS_UPSERT)
        return partial_key(&s);
    if (write->op == KS_INSERT_IGNORE && !write->key_count)
        return nothing_clashes(&s);
    return (struct ks_obstacle){0};
}
