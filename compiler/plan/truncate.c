/* A truncate empties its whole table, which is right only if all those rows came from its own
 * source table. What takes the brokers to know is left to runtime/topics/truncate.c. */
#include "compiler/plan/changes.h"

#include <string.h>

#include "compiler/expr/reads.h"

/* A key that tells source tables apart: an added field, or the one that Debezium's router adds. */
static const char *table_key_of(struct lowering *l, const struct event *event,
                                const struct write *write)
{
    struct exprs keys = write_identity(l, write);
    ks_each(key, &keys) {
        struct exprs leaves = expr_reads(l->c, *key);
        ks_each(leaf, &leaves) {
            const struct slot *slot = (*leaf)->slot;
            if (slot
                    ? slot->name && !event_field_of(event, slot) && debezium_names_table(slot->name)
                    : strstr((*leaf)->origin, "__dbz__physicalTableIdentifier") != NULL)
                return (*leaf)->origin;
        }
    }
    return NULL;
}

static bool chooses_by_table(struct compilation *c, const struct event *event,
                             const struct outline *outline)
{
    ks_each(condition, &outline->conditions) {
        struct exprs leaves = expr_reads(c, *condition);
        ks_each(leaf, &leaves) {
            const struct slot *slot = (*leaf)->slot;
            if (slot && slot->name && !event_field_of(event, slot) &&
                debezium_names_table(slot->name))
                return true;
        }
    }
    return false;
}

void truncate_check_tables(struct lowering *l, const struct event *event, const struct step *rows)
{
    struct compilation *c = l->c;
    struct outline outline = outline_of(c, rows);
    if (!l->plan->target->has_tables)
        return;
    ks_each(write, &outline.writes) {
        const struct table *table = (*write)->table;
        const char *key =
            chooses_by_table(c, event, &outline) ? NULL : table_key_of(l, event, *write);
        if (table->stream == l->stream && !key)
            continue;
        diag_help(
            c,
            diag_error(c, event->options->truncates.node->span, DIAG_TRUNCATE_SHARED,
                       "table \"%s\" holds the rows of several %s, and a truncate of one "
                       "would remove them all",
                       table->name, key ? "source tables" : "topics"),
            "give each a table of its own, or remove `truncates`, so that one is a bad record");
    }
}
