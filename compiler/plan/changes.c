/* An event is a row, a delete or a truncate, and each goes through the routes and transforms as a
 * record of its own. A flattened row is an event with less to tell: it has no `before`, and says by
 * `__deleted`, or by a tombstone, that it is gone. */
#include "compiler/plan/changes.h"

#include <string.h>

#include "compiler/expr/condition.h"
#include "compiler/expr/lookup.h"
#include "compiler/plan/departure.h"
#include "compiler/plan/documents.h"
#include "compiler/plan/keyless.h"
#include "compiler/plan/unchanged.h"

static bool is_row(const struct expr *image)
{
    return image && image->type->kind == TYPE_STRUCT;
}

/* A whole old row tells exactly where it went. By the primary key there is no need to trust that:
 * a delete too many does no harm, and compaction may have taken the versions in between. */
static bool trusts_old_row(const struct deletion *deletion)
{
    return deletion->event.is_whole && deletion->basis != BY_PRIMARY_KEY;
}

static struct record old_row_removal(const struct deletion *deletion, const struct expr *image)
{
    struct record record = event_removal(&deletion->event, image);
    if (trusts_old_row(deletion) && !record.is_mark)
        record.unreliable = NULL;
    return record;
}

static const struct step *only_if(struct compilation *c, const struct expr *condition,
                                  const struct step *departure)
{
    if (!departure || expr_is_never_true(condition))
        return NULL;
    return step_if(c, (struct span){0}, condition, departure, step_all(c, (struct steps){0}));
}

/* The row leaves the places that its new keys may be in. */
static const struct step *departure_by_new_row(struct lowering *l, const struct deletion *deletion,
                                               const struct expr *image, const struct step *row)
{
    struct compilation *c = l->c;
    const struct event *event = &deletion->event;
    struct record former = event_removal(event, image);
    former.is_whole = true;
    if (deletion->basis > BY_GUESS || !departure_is_possible(l, row, &former))
        return NULL;

    /* Even an insert may follow a delete that compaction took. But readers of messages would see
     * every needless delete, and guessed keys may be another row's too. */
    const struct expr *applies = expr_boolean(c, true);
    if (deletion->basis == BY_GUESS)
        applies = expr_and(c, event_may_be_update(event), expr_not(c, event_has_before(event)));
    else if (l->plan->target->shows_every_write)
        applies = event_may_be_update(event);
    return only_if(c, applies,
                   deletion_refuse_wider_key(l, deletion, lower_departure(l, row, former)));
}

/* Keys other than the primary key can change in an update. */
static const struct step *departure_by_old_row(struct lowering *l, const struct deletion *deletion,
                                               const struct step *row)
{
    struct compilation *c = l->c;
    const struct event *event = &deletion->event;
    if (deletion->basis == BY_PRIMARY_KEY || deletion->basis == BY_EVENT || !is_row(event->before))
        return NULL;
    const struct step *departure =
        lower_departure(l, row, old_row_removal(deletion, event->before));
    return only_if(c, expr_and(c, event_has_before(event), event_op_is(event, "u")),
                   departure ? deletion_refuse_blanks(l, deletion, departure) : NULL);
}

/* NULL for none. */
static const struct step *lower_departures(struct lowering *l, const struct deletion *deletion,
                                           const struct step *row)
{
    if (!deletion->step)
        return NULL;
    const struct step *by_new = departure_by_new_row(l, deletion, deletion->event.after, row);
    const struct step *by_old = departure_by_old_row(l, deletion, row);
    return by_new ? step_after_departure(l->c, by_old, by_new) : by_old;
}

/* `step`, if the event has that image of its row. */
static const struct step *needing(struct lowering *l, const struct event *event, const char *name,
                                  const struct expr *image, const struct step *step)
{
    struct compilation *c = l->c;
    if (image && !is_row(image) && image->type->open)
        diag_help(c,
                  diag_error(c, event->span, DIAG_NO_COLUMNS,
                             "schemaless JSON does not say which fields `%s` has", name),
                  "name the row's columns in `fields` without \"after.\", as in `id: int64`");
    const struct step *refusal =
        step_refuse(c, name,
                    event->is_document
                        ? "the change event has no document; give the connector capture.mode="
                          "change_streams_update_full and capture.mode.full.update.type=post_image"
                        : "the change event has no row here; check the source "
                          "table's primary key and REPLICA IDENTITY");
    return is_row(image) ? step_if(c, event->span, expr_is_null(c, image), refusal, step) : refusal;
}

static const struct step *lower_marked_row(struct lowering *l, const struct deletion *deletion,
                                           const struct expr *image)
{
    const struct step *row = lower_routes(l, event_row(&deletion->event, image, true));
    if (!deletion->step)
        return row;
    return step_after_departure(l->c, departure_by_new_row(l, deletion, image, row), row);
}

static const struct step *lower_old_row(struct lowering *l, const struct deletion *deletion,
                                        const struct expr *image)
{
    const struct event *event = &deletion->event;
    if (event->options->deletes.value == DELETES_REWRITE && (event->is_whole || !deletion->step))
        return lower_marked_row(l, deletion, image);
    if (deletion->basis == BY_EVENT)
        return step_refuse(l->c, deletion->culprit,
                           "a delete cannot find its row by this, which differs from one event to "
                           "the next; set `debezium: {deletes: rewrite}` to log it as a row");
    if (trusts_old_row(deletion))
        return lower_routes(l, old_row_removal(deletion, image));
    return deletion_refuse_wider_key(l, deletion,
                                     deletion_refuse_blanks(l, deletion, deletion->step));
}

static const struct step *lower_delete(struct lowering *l, const struct deletion *deletion)
{
    struct compilation *c = l->c;
    const struct event *event = &deletion->event;
    const struct expr *image = event->is_flat ? event->after : event->before;
    if (event->options->deletes.value == DELETES_DROP)
        return step_skip(c, KS_SKIP_FILTERED);
    if (event->is_document)
        return lower_delete_by_key(l, deletion);
    return needing(l, event, "before", image,
                   is_row(image) ? lower_old_row(l, deletion, image) : NULL);
}

/* The condition that the event is a delete. It also tells the tombstone that may follow. */
static const struct expr *is_delete(struct compilation *c, const struct event *event)
{
    if (event->options->deletes.value == DELETES_DROP)
        return event_is_delete(event);
    return expr_and(
        c, event_is_delete(event),
        expr_call(c, event->span, type_of(TYPE_BOOLEAN), "ks_note_delete", event->record.offset));
}

static const struct step *lower_truncate(struct lowering *l, const struct event *event)
{
    switch ((enum truncates)event->options->truncates.value) {
    case TRUNCATES_TRUNCATE:
        return lower_routes(l, event_truncate(event));
    case TRUNCATES_SKIP:
        return step_skip(l->c, KS_SKIP_FILTERED);
    default:
        return step_refuse(l->c, "op",
                           "the source table was truncated; set `debezium: {truncates: truncate}` "
                           "to follow it, or `skip` to keep the rows");
    }
}

/* The steps of the version's rows. Sets *deletion. */
static const struct step *lower_rows(struct lowering *l, const struct event *event,
                                     struct deletion *deletion)
{
    ks_each(name, &event->options->primary_key)
        lookup_field(l->c, event->after, name->value, name->node->span);
    struct record row = event_row(event, event->after, false);
    const struct step *step = lower_routes(l, row);
    unchanged_check_unguarded(l->c, &row, step, event->span);
    if (event->options->truncates.value == TRUNCATES_TRUNCATE && !event->is_flat)
        truncate_check_tables(l, event, step);
    if (row.omitted.count) {
        struct record former = event_removal(event, event->after);
        step = unchanged_require_rows(l->c, &row, step, departure_is_possible(l, step, &former),
                                      event_changes_key(event));
    }
    if (event->options->deletes.value == DELETES_DROP)
        return step;

    *deletion = lower_deletion(l, event, step);
    tombstones_learn(l, *deletion);
    return step_after_departure(l->c, lower_departures(l, deletion, step), step);
}

static const struct step *lower_envelope(struct lowering *l, const struct event *event)
{
    struct compilation *c = l->c;
    struct span span = event->span;
    if (!is_row(event->after))
        return needing(l, event, "after", event->after, NULL);

    struct deletion deletion = {.event = *event};
    bool is_keyless = keyless_applies(l, event);
    const struct step *row =
        needing(l, event, "after", event->after,
                is_keyless ? keyless_lower_row(l, event) : lower_rows(l, event, &deletion));
    if (event->options->replica_identity.value == IDENTITY_FULL && !event->is_document)
        row = step_if(
            c, span, expr_and(c, event_op_is(event, "u"), expr_not(c, event_has_before(event))),
            step_refuse(c, "before",
                        "the update has no old row, so its table lacks REPLICA IDENTITY FULL"),
            row);
    const struct step *delete =
        is_keyless ? keyless_lower_delete(l, event) : lower_delete(l, &deletion);

    const struct step *rest = step_refuse(c, "op", "it is none of c, r, u, d, t and m");
    rest = step_if(c, span, event_op_is(event, "m"), step_skip(c, KS_SKIP_FILTERED), rest);
    rest = step_if(c, span, event_op_is(event, "t"), lower_truncate(l, event), rest);
    rest = step_if(c, span, is_delete(c, event), delete, rest);
    return step_if(c, span, event_op_is(event, "cru"), row, rest);
}

static const struct step *lower_flat_row(struct lowering *l, const struct event *event)
{
    if (keyless_applies(l, event))
        return step_if(l->c, event->span, event_op_is(event, "d"), keyless_lower_delete(l, event),
                       keyless_lower_row(l, event));
    struct deletion deletion = {.event = *event};
    const struct step *row = lower_rows(l, event, &deletion);
    const struct expr *condition = is_delete(l->c, event);
    if (expr_is_never_true(condition))
        return row;
    return step_if(l->c, event->span, condition, lower_delete(l, &deletion), row);
}

/* Passed on as it is, a delete would be written like a row, and `before` with it. */
static const struct step *refuse_opaque(struct lowering *l, const struct type *type)
{
    if (type->kind == TYPE_ERROR || type->kind == TYPE_NULL)
        return NULL;
    diag_error(l->c, l->transforms.items->span, DIAG_NO_EFFECT,
               "`debezium` cannot unwrap %s, so the events would be written as they are",
               type->kind == TYPE_JSON
                   ? "JSON without `fields`"
                   : ks_format(&l->c->arena, "a value that is one %s", type_print(l->c, type)))
        ->help = "name the row's columns, as in `value: {format: json, fields: {id: int64}}`; a "
                 "payload or a message keeps the others too\nor, to keep whole events, remove the "
                 "transform";
    return step_skip(l->c, KS_SKIP_TOMBSTONE);
}

const struct step *lower_changes(struct lowering *l, const struct record *record)
{
    struct compilation *c = l->c;
    const struct transform *transform = l->transforms.items;
    struct event event;
    if (l->has_documents)
        return documents_event(l, &event, record) ? lower_envelope(l, &event) : NULL;

    struct record flat = *record;
    const struct expr *is_event = NULL;
    if (l->plan->spec->source.value.fields.count && record->value->kind == EXPR_INPUT)
        is_event = debezium_expect_envelope(c, transform->options, record->value, &flat.value);

    const struct step *step = NULL;
    if (event_of_envelope(&event, c, transform, record))
        step = lower_envelope(l, &event);
    if (step && (!is_event || expr_is_true(is_event)))
        return step;
    if (!event_of_flat_row(&event, c, transform, &flat))
        return refuse_opaque(l, record->value->type);
    const struct step *as_row = lower_flat_row(l, &event);
    return step ? step_if(c, transform->span, is_event, step, as_row) : as_row;
}

static bool stores_before(struct compilation *c, const struct step *step)
{
    struct outline outline = outline_of(c, step);
    ks_each(write, &outline.writes)
        ks_each(cell, &(*write)->cells)
            if (cell->column->origin && strcmp(cell->column->origin, "before") == 0)
                return true;
    return false;
}

void changes_check_unwrapped(struct lowering *l, const struct expr *value, const struct step *step)
{
    const struct spec *spec = l->plan->spec;
    if (debezium_is_envelope(value->type) && !spec->sink.payload.value && stores_before(l->c, step))
        diag_warning(l->c, spec_span(spec, "source.value"), DIAG_EVENTS_NOT_UNWRAPPED,
                     "these are change events, so `before` and `after` become columns")
            ->help =
            "to follow the source table, add `transforms: [debezium]` and `keys`; to store the "
            "events, set `payload: true`";
}
