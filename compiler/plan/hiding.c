/* Finds what a spec hides. Transforms rename, copy and nest fields, so what is hidden is not a name
 * but a place of the input record. mask_field and `exclude` say which values they took away; a hash
 * or a cut shows in the ingredients of what a SELECT or `extract` has made.
 *
 * Two things are noted with each place. Its namesakes hold the same secret: the key's field of that
 * name, and the other image of a change event. Its copies are no leaks: the spec has put them in
 * fields of their own on purpose. The record carries the list to its writes, for leaks.c. */
#include "compiler/plan/hidden.h"

#include <string.h>
#include <strings.h>

#include "compiler/plan/quotable.h"
#include "compiler/sql/syntax.h"

static const char *const images[] = {"$value.before", "$value.after"};

struct hiding *hiding_new(struct compilation *c)
{
    struct hiding *hiding = ks_new(&c->arena, struct hiding);
    hiding->provenance.c = c;
    return hiding;
}

const char *hidden_how(const struct hidden *hidden)
{
    static const char *const words[] = {
        [MASKED] = "masked", [EXCLUDED] = "excluded", [CUT] = "cut short", [HASHED] = "hashed"};
    return words[hidden->how];
}

const char *hidden_own_name(struct compilation *c, const struct hidden *hidden)
{
    const char *dot = strrchr(hidden->place, '.'), *name = dot ? dot + 1 : hidden->place;
    return ks_strndup(&c->arena, name, strcspn(name, "["));
}

bool hidden_is_replaced(struct compilation *c, const struct hidden *hidden)
{
    return strcasecmp(hidden->name, hidden_own_name(c, hidden)) == 0 ||
           strcmp(hidden->name, place_name(hidden->place)) == 0;
}

bool hidden_is(const struct hidden *hidden, const char *place)
{
    ks_each(namesake, &hidden->namesakes)
        if (place_is(*namesake, place))
            return true;
    return place_is(hidden->place, place);
}

/* Is the place in the other one of a change event's `before` and `after`? */
static bool is_in_other_image(const struct hidden *hidden, const char *place)
{
    return (place_holds(images[0], hidden->place) && place_holds(images[1], place)) ||
           (place_holds(images[1], hidden->place) && place_holds(images[0], place));
}

/* Namesakes. */

static bool is_change_event(const struct type *type)
{
    return type->kind == TYPE_STRUCT && type_member_index(type, "before") >= 0 &&
           type_member_index(type, "after") >= 0;
}

static bool starts_with_step(const char *path, const char *name)
{
    size_t size = strlen(name);
    return strncasecmp(path, name, size) == 0 && strchr(".[", path[size]);
}

/* Adds the places that `path` leads to from `place`, which has that type. Any path may lead
 * somewhere in JSON that is not declared. */
static void add_places(struct compilation *c, struct ks_strings *places, const char *place,
                       const struct type *type, const char *path)
{
    if (!*path || *path == '[' || type->kind == TYPE_JSON) {
        ks_push(&c->arena, places, ks_format(&c->arena, "%s%s", place, path));
        return;
    }
    if (!type->members)
        return;
    size_t known = places->count;
    ks_each(member, type->members) {
        const char *name = starts_with_step(path + 1, member->name) ? member->name : NULL;
        ks_each(alias, &member->aliases)
            if (!name && starts_with_step(path + 1, *alias))
                name = *alias;
        if (type->kind == TYPE_UNION)
            add_places(c, places, place, member->type, path);
        else if (name)
            add_places(c, places, ks_format(&c->arena, "%s.%s", place, member->name), member->type,
                       path + 1 + strlen(name));
    }
    if (places->count == known && type->open && strcmp(place, "$key") == 0)
        ks_push(&c->arena, places, ks_format(&c->arena, "%s%s", place, path));
}

static struct ks_strings places_in_value(struct lowering *l, const char *path)
{
    struct ks_strings places = {0};
    const struct type *type = l->version ? l->version->type : type_of(TYPE_NULL);
    if (!is_change_event(type))
        add_places(l->c, &places, "$value", type, path);
    for (size_t i = 0; is_change_event(type) && i < KS_COUNT(images); i++)
        add_places(l->c, &places, "$value", type,
                   ks_format(&l->c->arena, ".%s%s", place_name(images[i]), path));
    return places;
}

static void add_places_in_key(struct lowering *l, struct hidden *hidden, const char *path)
{
    ks_each(version, &l->stream->keys)
        if (version->type)
            add_places(l->c, &hidden->namesakes, "$key", version->type, path);
}

/* The place as a path within its key or row, such as ".customer.ssn"; empty for all of one. */
static const char *path_in_row(const struct lowering *l, const char *place)
{
    for (size_t i = 0; l->version && is_change_event(l->version->type) && i < KS_COUNT(images); i++)
        if (place_holds(images[i], place))
            return place + strlen(images[i]);
    return place + strcspn(place, ".[");
}

/* The key of a row with `customer.email` may be `email`, unless the row has one of its own. */
static void add_key_by_name(struct lowering *l, struct hidden *hidden, const char *name)
{
    const char *path = ks_format(&l->c->arena, ".%s", name);
    if (!places_in_value(l, path).count)
        add_places_in_key(l, hidden, path);
}

static void find_namesakes(struct lowering *l, struct hidden *hidden)
{
    const char *path = path_in_row(l, hidden->place);
    if (*path != '.' || place_holds("$headers", hidden->place))
        return;
    add_places_in_key(l, hidden, path);
    if (place_holds("$value", hidden->place)) {
        add_key_by_name(l, hidden, hidden_own_name(l->c, hidden));
        if (hidden->how <= EXCLUDED)
            add_key_by_name(l, hidden, hidden->name);
    }
    /* Old values are often excluded, and a part of a new one taken, for reasons of no secrecy. */
    bool is_for_one_image = hidden->how == EXCLUDED
                                ? place_holds(images[0], hidden->place)
                                : hidden->how == CUT && !hidden_is_replaced(l->c, hidden);
    struct ks_strings in_value = places_in_value(l, path);
    ks_each(place, &in_value)
        if (!is_for_one_image || !is_in_other_image(hidden, *place))
            ks_push(&l->c->arena, &hidden->namesakes, *place);
}

/* Copies. */

/* A part that is no struct is its own only field. */
static struct fields fields_of(struct compilation *c, const struct expr *part)
{
    struct fields fields = {0};
    if (part->type->kind == TYPE_STRUCT)
        return expr_members(c, part);
    ks_push(&c->arena, &fields, {"", part});
    return fields;
}

static bool is_copy(struct compilation *c, const struct hidden *hidden,
                    const struct ingredient *ingredient)
{
    const char *place = ingredient->place;
    if (ingredient->exposure != EXPOSED_WHOLE || is_in_other_image(hidden, place))
        return false;
    /* `SELECT *, left(customer.name, 1) AS initial` adds a column, and hides nothing. */
    if (hidden->how == CUT && !hidden_is_replaced(c, hidden) && place_holds(place, hidden->place))
        return ingredient_overlaps(ingredient, hidden->place);
    return !ingredient->nested && (hidden_is(hidden, place) || place_holds(hidden->place, place));
}

static void find_copies(struct lowering *l, struct hidden *hidden, const struct expr *part,
                        const char *except)
{
    struct fields fields = fields_of(l->c, part);
    if (part->rests.count)
        ks_push(&l->c->arena, &fields, {"", part});
    ks_each(field, &fields) {
        const struct ingredients *ingredients = provenance_of(&l->hiding->provenance, field->value);
        ks_each(ingredient, ingredients) {
            const char *place = ingredient->place;
            if (!is_copy(l->c, hidden, ingredient) ||
                (except && strcasecmp(field->name, except) == 0))
                continue;
            ks_push(&l->c->arena, &hidden->copies, place);
            /* A CASE may hash some values, and leave the others in the same field. */
            hidden->is_copied |= strcmp(field->name, hidden->name) != 0 &&
                                 (hidden_is(hidden, place) || place_holds(place, hidden->place));
        }
    }
}

/* Noting. */

static bool writes_key(const struct lowering *l)
{
    return !l->plan->target->has_tables || l->plan->spec->sink.keys_from.value == KEYS_FROM_KEY;
}

static bool is_in_value(const struct hidden *hidden)
{
    ks_each(namesake, &hidden->namesakes)
        if (place_holds("$value", *namesake))
            return true;
    return false;
}

/* Returns whether it is a secret as things stand. */
static bool note(struct lowering *l, struct record *record, struct hidden hidden,
                 const struct ingredient *ingredient)
{
    const char *place = hidden.place = ingredient->place;
    hidden.type = ingredient->type;
    bool is_in_own_part =
        place_holds("$value", place) || (hidden.in_key && place_holds("$key", place));
    bool is_data = is_in_own_part || place_holds("$key", place) || place_holds("$headers", place);
    if (hidden.how == EXCLUDED || hidden.how == CUT ? !is_in_own_part : !is_data)
        return false;

    find_namesakes(l, &hidden);
    /* A key that is narrowed, or not written at all, says nothing about the value. */
    bool only_alters_key = hidden.in_key && (hidden.how == EXCLUDED || !writes_key(l));
    if (only_alters_key && is_in_value(&hidden))
        return false;
    if (hidden.in_key)
        find_copies(l, &hidden, record->key, NULL);
    find_copies(l, &hidden, record->value, hidden.in_key ? hidden.name : NULL);

    if (hidden.how == MASKED && hidden_is_replaced(l->c, &hidden))
        hidden.is_copied = false; /* a mask is never an accident, so a copy does not undo it */
    if (hidden.when && !hidden.in_key)
        ks_map_set(&l->hiding->conditional, &l->c->arena, place, place);

    hidden.earlier = record->hidden;
    record->hidden = ks_copy(&l->c->arena, &hidden, sizeof hidden);
    return !hidden.is_copied;
}

static bool note_concealed(struct lowering *l, struct record *record, struct hidden hidden,
                           const struct concealed *concealed)
{
    /* What `include` leaves out is merely not selected, unless `extract` has just asked for it. */
    if (concealed->how == CONCEALED_UNLISTED && !(l->decoded && l->plan->spec->sink.payload.value))
        return false;
    bool masked = concealed->how == CONCEALED_MASKED;
    hidden.how = masked ? MASKED : EXCLUDED;
    hidden.name = concealed->name;
    hidden.span = concealed->span;
    enum exposure least = masked ? EXPOSED_SUMMARY : EXPOSED_WHOLE;
    const struct ingredients *ingredients = provenance_of(&l->hiding->provenance, concealed->value);
    bool hides = false;
    ks_each(ingredient, ingredients)
        if (ingredient->exposure <= least)
            hides |= note(l, record, hidden, ingredient);
    return hides;
}

static bool is_noted(const struct record *record, const struct ingredient *ingredient)
{
    for (const struct hidden *hidden = record->hidden; hidden; hidden = hidden->earlier)
        if (hidden->call == ingredient->call && strcmp(hidden->place, ingredient->place) == 0)
            return true;
    return false;
}

/* A hash of the whole record is a checksum. */
static bool is_whole_record(const struct lowering *l, const struct ingredient *ingredient)
{
    bool has_fields = ingredient->type->open || !type_is_scalar(ingredient->type);
    return ingredient->nested || (has_fields && !*path_in_row(l, ingredient->place));
}

static bool note_computed(struct lowering *l, struct record *record, struct hidden hidden,
                          const struct expr *part)
{
    bool hides = false;
    struct fields fields = fields_of(l->c, part);
    ks_each(field, &fields) {
        const struct ingredients *ingredients = provenance_of(&l->hiding->provenance, field->value);
        ks_each(ingredient, ingredients) {
            if (!ingredient->call || is_whole_record(l, ingredient) || is_noted(record, ingredient))
                continue;
            hidden.how = ingredient->exposure == EXPOSED_CUT ? CUT : HASHED;
            hidden.name = field->name;
            hidden.call = ingredient->call;
            hidden.span = ingredient->call->span;
            hides |= note(l, record, hidden, ingredient);
        }
    }
    return hides;
}

void hiding_note_extract(struct lowering *l, struct record *record)
{
    note_computed(l, record, (struct hidden){0}, record->value);
}

/* NULL is not true, so the field would stay as it is just where least is known of the record. */
static void check_condition(struct lowering *l, const struct transform *transform,
                            const struct record *record, const struct expr *condition)
{
    bool is_written =
        !record->is_removal || (lower_removes(l->route, record) && !record->is_truncate);
    if (!is_written || !condition->type->nullable || condition->type->kind == TYPE_ERROR)
        return;
    diag_help(l->c,
              diag_error(l->c, transform->when->span, DIAG_HIDING_WHEN_NULL,
                         "this can be NULL%s, and then `%s` would hide nothing",
                         record->is_tombstone ? " in a tombstone" : "", transform->kind->name),
              "write `(...) IS NOT FALSE` around it to hide then too, or `(...) IS TRUE` not to");
}

const struct expr *hiding_note(struct lowering *l, const struct transform *transform,
                               const struct rewrite *rewrite, const struct expr *condition)
{
    struct record *record = rewrite->record;
    struct hidden hidden = {
        .transform = transform,
        .when = expr_is_true(condition) ? NULL : condition,
        .in_key = transform->on_key,
    };
    bool hides =
        transform->kind == &sql_transform && note_computed(l, record, hidden, *rewrite->part);
    ks_each(concealed, rewrite->concealed)
        hides |= note_concealed(l, record, hidden, concealed);
    if (!hides || !transform->when)
        return condition;
    check_condition(l, transform, record, condition);
    return provenance_mark(&l->hiding->provenance, condition);
}

void hiding_check_idle(struct lowering *l, const struct transform *transform, struct record record,
                       const struct expr *condition)
{
    bool may_hide = transform->kind->hides || transform->kind == &sql_transform;
    if (!may_hide || condition->kind != EXPR_NULL)
        return;

    /* Only trying it tells. Nothing else that the trial finds is this record's concern. */
    struct compilation *c = l->c;
    struct rewrite trial = {c, transform->span, &record,
                            transform->on_key ? &record.key : &record.value,
                            &(struct concealments){0}};
    size_t diagnostics = c->diagnostics.count, lookups = c->lookups.count;
    transform->kind->apply(&trial, transform->options);
    c->diagnostics.count = diagnostics;
    c->lookups.count = lookups;
    hiding_note(l, transform, &trial, condition);
}

/* Without a schema there is no record to follow yet, but these transforms show their purpose. */
static void presume_hidden(struct lowering *l)
{
    ks_each(transform, &l->transforms) {
        if (!transform->kind->hides)
            continue;
        const struct texts *names = transform->kind->hides(transform->options);
        ks_each(name, names)
            ks_push(&l->c->arena, &l->plan->hidden,
                    {name->value, transform->kind == &mask_field_transform ? "masked" : "excluded",
                     name->node->span});
    }
}

void hiding_finish(struct lowering *l)
{
    struct plan *plan = l->plan;
    bool lacks_schema = !plan->streams.count;
    ks_each(stream, &plan->streams)
        lacks_schema |= !(*stream)->values.count;
    if (lacks_schema && !plan->hidden.count)
        presume_hidden(l);
    plan->secrets = l->hiding->secrets;
    if (!plan->hidden.count)
        return;

    plan->discreet = true;
    if (!lacks_schema)
        plan->quotable = quotable_fields(l->c, plan, &l->hiding->secrets);
    const struct spec_errors *errors = &plan->spec->errors;
    if (errors->action.value == ACTION_DEAD_LETTER && errors->table.value && !errors->keep.node)
        diag_help(l->c,
                  diag_error(l->c, spec_span(plan->spec, "errors.table"), DIAG_LETTERS_KEEP,
                             "\"%s\" is %s, but a dead letter would hold the whole record",
                             plan->hidden.items->field, plan->hidden.items->how),
                  "add `keep: coordinates` to store only where the record is in Kafka; `keep: "
                  "bytes` stores all of it");
}
