/* Unless its source logs whole rows, a delete has only the primary key of its row, with nulls and
 * zeros for the rest. So it is first lowered on the assumption that this is enough, and what those
 * steps read then shows whether it is. */
#include "compiler/plan/changes.h"

#include <string.h>

#include "compiler/expr/condition.h"
#include "compiler/expr/reads.h"
#include "compiler/expr/unreliable.h"
#include "compiler/plan/departure.h"

#define SAY_FULL \
    "give the source table REPLICA IDENTITY FULL, and set `debezium: {replica_identity: full}`"

static bool differs_by_event(const struct event *event, const struct expr *leaf)
{
    if (leaf->kind == EXPR_METADATA)
        return strcmp(leaf->name, "offset") == 0 || strcmp(leaf->name, "timestamp") == 0;
    return leaf->slot && leaf->slot->name && !event_field_of(event, leaf->slot) &&
           !debezium_names_table(leaf->slot->name) && strncmp(leaf->slot->name, "__dbz", 5) != 0;
}

/* The leaves that say which row of which table the write is to. */
static struct exprs reads_of_place(struct lowering *l, const struct write *write)
{
    struct exprs values = write_identity(l, write), leaves = {0};
    if (write_goes_by_topic(write) && l->plan->target->has_tables)
        ks_push(&l->c->arena, &values, write->topic);
    ks_each(value, &values) {
        struct exprs more = expr_reads(l->c, *value);
        ks_each(leaf, &more)
            ks_push(&l->c->arena, &leaves, *leaf);
    }
    return leaves;
}

/* Does a later event of the row write over this one? Otherwise the target is a log of events. */
static bool is_replaced(struct lowering *l, const struct event *event, const struct write *write)
{
    struct exprs leaves = reads_of_place(l, write);
    ks_each(leaf, &leaves)
        if (differs_by_event(event, *leaf))
            return false;
    return write->op == KS_UPSERT || write->op == KS_UPDATE;
}

/* Can a mark be set in the stored row? If not, the old row is written whole, which has to do. */
static bool marks_in_place(struct lowering *l, const struct event *event, const struct step *rows)
{
    struct outline outline = outline_of(l->c, rows);
    size_t replaced = 0;
    ks_each(write, &outline.writes)
        replaced += is_replaced(l, event, *write);
    if (replaced == outline.writes.count && l->plan->target->has_tables)
        return true;

    struct record former = event_removal(event, event->after);
    if (!event->is_whole && !expr_is_never_true(event_is_delete(event)) &&
        (replaced || departure_is_possible(l, rows, &former)))
        diag_error(l->c, event->span, DIAG_NEEDS_WHOLE_ROWS,
                   "a rewritten delete has only its primary key, so it would %s",
                   replaced ? "write zeros over its row" : "be filtered or routed by zeros")
            ->help = SAY_FULL;
    return false;
}

static void worsen(struct deletion *deletion, enum lookup_basis basis, const char *culprit)
{
    if (basis > deletion->basis) {
        deletion->basis = basis;
        deletion->culprit = culprit;
    }
}

static bool is_among_keys(const struct deletion *deletion, const struct slot *field)
{
    ks_each(key, &deletion->keys)
        if (*key == field)
            return true;
    return false;
}

static void note_table_name(struct compilation *c, struct deletion *deletion,
                            const struct expr *leaf)
{
    if (leaf->slot && leaf->slot->name && !event_field_of(&deletion->event, leaf->slot) &&
        debezium_names_table(leaf->slot->name))
        deletion->obstacle = ks_format(&c->arena, "it does not say what %s is", leaf->origin);
}

static void note_key(struct lowering *l, struct deletion *deletion, const struct expr *leaf)
{
    static const enum lookup_basis bases[] = {
        [ROLE_KEY] = BY_PRIMARY_KEY, [ROLE_UNKNOWN] = BY_GUESS, [ROLE_OTHER] = BY_OTHER_FIELD};
    const struct slot *field = event_field_of(&deletion->event, leaf->slot);
    note_table_name(l->c, deletion, leaf);
    if (differs_by_event(&deletion->event, leaf))
        worsen(deletion, BY_EVENT, leaf->origin);
    if (!field || is_among_keys(deletion, field))
        return;
    ks_push(&l->c->arena, &deletion->keys, field);
    worsen(deletion, bases[event_role_of(&deletion->event, field)], field->name);
}

static void note_test(struct lowering *l, struct deletion *deletion, const struct expr *leaf)
{
    const struct slot *field = event_field_of(&deletion->event, leaf->slot);
    note_table_name(l->c, deletion, leaf);
    if (field && event_role_of(&deletion->event, field) == ROLE_KEY)
        ks_push(&l->c->arena, &deletion->tests, field);
}

static void study(struct lowering *l, struct deletion *deletion)
{
    struct outline outline = outline_of(l->c, deletion->step);
    ks_each(write, &outline.writes) {
        struct exprs leaves = reads_of_place(l, *write);
        ks_each(leaf, &leaves)
            note_key(l, deletion, *leaf);
    }
    ks_each(condition, &outline.conditions) {
        struct exprs leaves = expr_reads(l->c, *condition);
        ks_each(leaf, &leaves)
            note_test(l, deletion, *leaf);
    }
}

struct deletion lower_deletion(struct lowering *l, const struct event *event,
                               const struct step *rows)
{
    struct compilation *c = l->c;
    bool has_before = event->before && event->before->type->kind == TYPE_STRUCT;
    struct deletion deletion = {
        .event = *event,
        .record = event_removal(event, has_before ? event->before : event->after),
        .has_events = !expr_is_never_true(event_is_delete(event)),
    };
    if (deletion.record.is_mark && !marks_in_place(l, event, rows))
        return deletion;
    deletion.step = lower_routes(l, deletion.record);
    study(l, &deletion);
    struct record former = event_removal(event, event->after);
    deletion.rows_differ_in_way = departure_is_possible(l, rows, &former);

    if (deletion.basis == BY_OTHER_FIELD && !event->is_whole)
        diag_help(c,
                  diag_error(c, event->span, DIAG_NEEDS_WHOLE_ROWS,
                             "a delete has only its primary key, and finds its row by \"%s\", "
                             "which is not in the record's key",
                             deletion.culprit),
                  "name the primary key in `keys`, or\n" SAY_FULL);
    if (!routes_need_old_row(l, &deletion.record))
        return deletion;
    worsen(&deletion, BY_OTHER_FIELD, "the route");
    if (!event->is_whole)
        diag_error(c, spec_span(l->plan->spec, "routes"), DIAG_NEEDS_WHOLE_ROWS,
                   "a delete has only its primary key, so it cannot choose among routes that "
                   "delete by different columns")
            ->help = SAY_FULL;
    return deletion;
}

/* NULL for a field whose stand-in is not so simple. */
static const struct expr *is_blank(struct compilation *c, const struct slot *field)
{
    const struct expr *stored = expr_stored(c, (struct slot *)field);
    const struct type *boolean = type_of(TYPE_BOOLEAN);
    if (type_is_integer(field->type))
        return expr_call_on_null(c, (struct span){0}, boolean, "ks_is_zero", stored);
    if (field->type->kind != TYPE_STRING)
        return NULL;
    return expr_call_on_null(c, (struct span){0}, boolean, "ks_is_text", stored,
                             expr_string(c, ""));
}

/* Zero is a common primary key. It is suspect only beside a field that looks more like one. */
static const struct expr *has_other_value(struct compilation *c, const struct deletion *deletion,
                                          struct slot *row)
{
    const struct expr *any = expr_boolean(c, false);
    for (int i = 0; i < (int)row->type->members->count; i++) {
        struct slot *field = slot_member(c, row, i);
        const struct expr *blank = is_blank(c, field);
        if (blank && !is_among_keys(deletion, field) && event_field_of(&deletion->event, field))
            any = expr_or(c, expr_not(c, expr_or(c, expr_is_null(c, expr_stored(c, field)), blank)),
                          any);
    }
    return any;
}

const struct step *deletion_refuse_blanks(struct lowering *l, const struct deletion *deletion,
                                          const struct step *step)
{
    struct compilation *c = l->c;
    ks_each(key, &deletion->keys) {
        const struct expr *blank = is_blank(c, *key);
        if (deletion->event.is_whole || !blank ||
            event_role_of(&deletion->event, *key) != ROLE_UNKNOWN)
            continue;
        if (type_is_integer((*key)->type))
            blank = expr_and(c, blank, has_other_value(c, deletion, (*key)->parent));
        const char *cause = "it is blank, as a field outside the primary key is in a delete; if it "
                            "is part of that, name it in `debezium: {primary_key: [...]}`, or "
                            "else " SAY_FULL;
        step = step_if(c, (struct span){0}, blank, step_refuse(c, (*key)->path, cause), step);
    }
    return step;
}

const struct step *deletion_refuse_wider_key(struct lowering *l, const struct deletion *deletion,
                                             const struct step *step)
{
    struct compilation *c = l->c;
    if (!step || deletion->basis != BY_GUESS || !deletion->rows_differ_in_way ||
        strcmp(l->plan->spec->source.key.format.value, "bytes") != 0)
        return step;
    const struct expr *is_wider =
        expr_call(c, deletion->event.span, type_of(TYPE_BOOLEAN), "ks_key_is_wider",
                  expr_integer(c, (int64_t)deletion->keys.count));
    const char *cause = "it may have more fields than `keys`, so this event could remove another "
                        "row; name the source table's in `debezium: {primary_key: [...]}`";
    return step_if(c, (struct span){0}, is_wider, step_refuse(c, "$key", cause), step);
}

static bool holds_rows(const struct table *table)
{
    ks_each(write, &table->writes)
        if (!(*write)->is_mark && (*write)->op != KS_TRUNCATE)
            return true;
    return false;
}

static bool shows_deletion(const struct exprs *leaves)
{
    ks_each(leaf, leaves) {
        const char *name = (*leaf)->origin + strspn((*leaf)->origin, "_");
        if (strcmp(name, "deleted") == 0 || strcmp(name, "op") == 0)
            return true;
    }
    return false;
}

/* Where the record's key stands in for the row, so do nulls, and those leave no trace in
 * a value. */
static bool is_made_up(const struct lowering *l, const struct record *mark, const struct cell *cell,
                       const struct exprs *leaves)
{
    const char *payload = l->plan->spec->sink.payload.value;
    bool is_of_row = payload && strcmp(cell->column->field, payload) == 0;
    ks_each(leaf, leaves)
        is_of_row |= (*leaf)->kind == EXPR_KEY_SLOT;
    return is_of_row && !mark->unreliable;
}

/* Leaves the cells that come from the event. A constant may have been chosen by a zero. */
static void keep_stored_values(struct lowering *l, const struct record *mark, struct write *write)
{
    struct compilation *c = l->c;
    bool is_shown = false;
    write->op = KS_UPDATE;
    write->may_miss = true; /* the row may have been filtered, or be in another table */
    for (size_t i = write->key_count; i < write->cells.count; i++) {
        struct cell *cell = &write->cells.items[i];
        struct exprs leaves = expr_reads(c, cell->value);
        if (leaves.count && !expr_is_unreliable(c, mark, cell->value) &&
            !is_made_up(l, mark, cell, &leaves)) {
            is_shown |= shows_deletion(&leaves);
            continue;
        }
        cell->unchanged = expr_boolean(c, true);
        if ((int)i == write->newer_by)
            write->newer_by = -1;
    }
    if (!is_shown && !mark->is_whole && !mark->is_implied)
        diag_error(c, l->transforms.items[0].span, DIAG_NEEDS_WHOLE_ROWS,
                   "a rewritten delete changes only the columns that come from the event, and "
                   "none of those shows it")
            ->help = "give __deleted a column of its own, or\n" SAY_FULL;
}

const struct step *lower_mark(struct lowering *l, struct record record)
{
    struct record row = record;
    row.is_removal = row.is_mark = false;
    row.unavailable.count = row.omitted.count = 0;
    const struct step *step = lower_row(l, &row);
    struct outline outline = outline_of(l->c, step);
    ks_each(write, &outline.writes) {
        (*write)->is_mark = true;
        /* A table that gets nothing but deletes has no row to mark, and takes them as they are. */
        if (holds_rows((*write)->table))
            keep_stored_values(l, &record, *write);
        else if (record.is_implied)
            return step_skip(l->c, KS_SKIP_TOMBSTONE);
    }
    return step;
}
