/* Without a key, a row is known only by its values. An insert is an insert, a delete removes one
 * row that equals `before`, and an update does both. To be sure that `before` is looked for exactly
 * as it was stored, it takes the way of a new row through routes and transforms. The inserts that
 * it ends in are then turned into deletes. */
#include "compiler/plan/keyless.h"

#include "compiler/expr/condition.h"
#include "compiler/expr/reads.h"
#include "compiler/plan/departure.h"

static bool may_take(struct lowering *l, const struct spec_route *route, const struct event *event)
{
    ks_each(topic, &route->topic)
        if (!expr_is_never_true(lower_topic_is(l, topic, event->record.topic)))
            return !route->drop.value;
    return !route->drop.value && !route->topic.count;
}

/* No record has shown a key so far. The first that does has the topic compiled again. */
static bool lacks_record_key(const struct lowering *l)
{
    ks_each(transform, &l->transforms)
        if (transform->kind == &value_to_key_transform)
            return false;
    return l->plan->spec->sink.keys_from.value == KEYS_FROM_KEY && !l->stream->keys.count;
}

/* Keys may just have been forgotten, unless the spec speaks of whole rows. */
static bool names_no_key(const struct lowering *l, const struct spec_route *route,
                         const struct event *event)
{
    const struct debezium *options = event->options;
    return l->plan->spec->sink.keys_from.value == KEYS_FROM_VALUE && !route->keys.count &&
           options->replica_identity.value == IDENTITY_FULL &&
           options->deletes.value == DELETES_DELETE;
}

/* The spec's keys are meant for its other tables: this one has no such columns, and no key. */
static bool lacks_named_keys(const struct lowering *l, const struct spec_route *route,
                             const struct event *event)
{
    const struct spec *spec = l->plan->spec;
    bool lacks = !l->stream->keys.count && spec->source.topics.count != 1 && route->keys.count &&
                 spec->sink.keys_from.value == KEYS_FROM_VALUE && !route->extract &&
                 !spec->sink.coordinates.value;
    ks_each(transform, &l->transforms) /* any other could make them */
        lacks &= transform == l->transforms.items || transform->kind == &regex_router_transform;
    if (!lacks || l->version->renamed.count)
        return false;
    struct fields fields = expr_members(l->c, event_row(event, event->after, false).value);
    ks_each(field, &fields)
        ks_each(key, &route->keys)
            lacks = lacks && strcmp(column_name(l->c, l->plan, field->name),
                                    column_name(l->c, l->plan, key->value)) != 0;
    return lacks;
}

bool keyless_applies(struct lowering *l, const struct event *event)
{
    bool any = false;
    ks_each(route, &l->routes) {
        const struct spec_route *given = route->spec;
        if (!may_take(l, given, event))
            continue;
        if (given->delete_keys.count || given->mode.value == KS_UPDATE ||
            !(lacks_record_key(l) || names_no_key(l, given, event) ||
              lacks_named_keys(l, given, event)))
            return false;
        any = true;
    }
    return any && l->plan->target->has_tables && event->op && !event->is_document;
}

/* Does an update replace its row? Otherwise the table is a log. */
static bool is_replica(struct lowering *l, const struct event *event)
{
    ks_each(route, &l->routes)
        if (may_take(l, route->spec, event) && route->spec->mode.value != KS_UPSERT &&
            (route->spec->mode.node || event->options->deletes.value != DELETES_DELETE))
            return false;
    return true;
}

static const struct step *lower_insert(struct lowering *l, const struct event *event,
                                       const struct expr *image, bool is_deleted)
{
    struct record row = event_row(event, image, is_deleted);
    row.is_keyless = true;
    row.omitted.count = 0; /* only an update without `before` omits, and that is refused */
    return lower_routes(l, row);
}

/* Which of the row, and of the event, does a value read? */
enum {
    READS_ROW = 1,
    READS_EVENT = 2
};

static int what_is_read(struct compilation *c, const struct event *event, const struct expr *value)
{
    struct exprs leaves = expr_reads(c, value);
    int read = 0;
    ks_each(each, &leaves) {
        const struct expr *leaf = *each;
        const char *name = leaf->slot ? leaf->slot->name : leaf->name;
        if (event_field_of(event, leaf->slot) || (name && strcmp(name, "before") == 0))
            read |= READS_ROW;
        else if (!name || !(leaf->slot ? debezium_names_table(name) : strcmp(name, "topic") == 0))
            read |= READS_EVENT;
    }
    return read;
}

/* Leaves the cells that the row's own insert had alike. False if they do not tell rows apart. */
static bool turn_into_delete(struct compilation *c, const struct event *event, struct write *write)
{
    size_t kept = 0;
    bool is_lost = false;
    ks_each(cell, &write->cells) {
        int read = what_is_read(c, event, cell->value);
        is_lost |= read == (READS_ROW | READS_EVENT);
        if (!(read & READS_EVENT))
            write->cells.items[kept++] = *cell;
    }
    write->op = KS_DELETE;
    write->one_of_equals = true;
    write->key_count = write->cells.count = kept;
    return kept && !is_lost;
}

static const struct step *lower_old_row(struct lowering *l, const struct event *event)
{
    struct compilation *c = l->c;
    if (!l->plan->target->deletes_one_of_equals)
        return step_refuse(c, "$key",
                           "its table has no key, and in this database kspec can only "
                           "insert into such a table; give the source table a key");
    const struct step *step = lower_insert(l, event, event->before, false);
    struct outline outline = outline_of(c, step);
    bool can_find = true;
    ks_each(write, &outline.writes)
        can_find &= turn_into_delete(c, event, *write);
    if (can_find)
        return step;
    return step_refuse(c, "before",
                       "its table has no key, and a column mixes the row's values with "
                       "the event's, so the stored row cannot be found");
}

static bool has_old_rows(const struct event *event)
{
    return event->before && event->before->type->kind == TYPE_STRUCT;
}

/* `step` is NULL where the events have no old rows at all. */
static const struct step *with_old_row(struct lowering *l, const struct event *event,
                                       const struct step *step)
{
    const struct step *refusal = step_refuse(
        l->c, "before",
        event->is_flat
            ? "its table has no key, so only a whole event can say which row has changed"
            : "the event has no old row, and its table has no key; give the source table "
              "REPLICA IDENTITY FULL");
    return step ? step_if(l->c, event->span, event_has_before(event), step, refusal) : refusal;
}

const struct step *keyless_lower_row(struct lowering *l, const struct event *event)
{
    struct compilation *c = l->c;
    const struct step *row = lower_insert(l, event, event->after, false);
    l->is_keyless = true;
    if (event->options->truncates.value == TRUNCATES_TRUNCATE && !event->is_flat)
        truncate_check_tables(l, event, row);
    if (!is_replica(l, event))
        return row;
    const struct step *old =
        with_old_row(l, event, has_old_rows(event) ? lower_old_row(l, event) : NULL);
    return step_after_departure(
        c, step_if(c, event->span, event_op_is(event, "u"), old, step_all(c, (struct steps){0})),
        row);
}

const struct step *keyless_lower_delete(struct lowering *l, const struct event *event)
{
    enum deletes deletes = (enum deletes)event->options->deletes.value;
    if (deletes == DELETES_DROP)
        return step_skip(l->c, KS_SKIP_FILTERED);
    if (!has_old_rows(event))
        return with_old_row(l, event, NULL);
    if (deletes == DELETES_DELETE)
        return with_old_row(l, event, lower_old_row(l, event));
    const struct step *mark = lower_insert(l, event, event->before, true);
    return with_old_row(
        l, event,
        step_after_departure(l->c, is_replica(l, event) ? lower_old_row(l, event) : NULL, mark));
}
