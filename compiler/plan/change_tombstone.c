/* A tombstone mostly follows its delete event, and has nothing left to do. But compaction takes the
 * event and leaves the tombstone, and among flattened rows it is all that a delete sends. Then it
 * stands in for the event: it becomes a row that has its key's fields and nulls for the others, and
 * takes the same way through routes and transforms. */
#include "compiler/plan/changes.h"

#include <string.h>

#include "compiler/expr/cast.h"
#include "compiler/expr/reads.h"

static const char SAY_SKIP[] = "set `tombstones: skip` to go by delete events alone";

/* What the record's key has for a field of the row; NULL if it cannot tell. */
static const struct expr *from_key(struct lowering *l, const struct deletion *deletion,
                                   const struct slot *field)
{
    struct compilation *c = l->c;
    const struct expr *key = l->key;
    bool is_key = event_role_of(&deletion->event, field) == ROLE_KEY;
    bool is_only = deletion->keys.count
                       ? deletion->keys.count == 1 && *deletion->keys.items == field
                       : is_key && deletion->event.options->primary_key.count < 2;

    /* Whole rows can be found by any field, so there a key without a name proves nothing. */
    bool takes_whole_key = is_only && (is_key || !deletion->event.is_whole);
    const struct expr *value = NULL;
    if (key->type->kind == TYPE_STRUCT)
        value = expr_field(c, key, deletion->event.is_document && is_key ? "id" : field->name);
    else if (key->type->kind == TYPE_JSON)
        value = key_json_part(c, key, field->name, takes_whole_key);
    else if (takes_whole_key && key->type->kind != TYPE_BYTES && key->type->kind != TYPE_NULL)
        value = key;
    return value ? cast_try(c, value, field->logical, deletion->event.span) : NULL;
}

static const char *lacking(struct lowering *l, const struct slot *field)
{
    const char *way_out =
        l->key->type->kind == TYPE_BYTES ? "give source.key its format" : "set `keys_from: key`";
    return ks_format(&l->c->arena, "its key does not say what %s is; %s", field->name, way_out);
}

static const char *obstacle_of(struct lowering *l, const struct deletion *deletion)
{
    struct ks_arena *arena = &l->c->arena;
    if (!deletion->step)
        return deletion->has_events ? NULL : "it has no row to write; set `deletes: delete`";
    if (deletion->obstacle)
        return ks_format(arena, "%s; %s", deletion->obstacle, SAY_SKIP);
    if (deletion->basis > BY_GUESS)
        return ks_format(arena, "it does not say what %s is; %s", deletion->culprit, SAY_SKIP);
    ks_each(field, &deletion->keys)
        if (!from_key(l, deletion, *field))
            return lacking(l, *field);
    ks_each(field, &deletion->tests)
        if (!from_key(l, deletion, *field))
            return lacking(l, *field);
    return NULL;
}

static bool writes(struct compilation *c, const struct deletion *deletion)
{
    return deletion->step && outline_of(c, deletion->step).writes.count;
}

static bool routes_tell_apart(const struct lowering *l, const struct deletion *a,
                              const struct deletion *b)
{
    const char *first = a->record.value->type->name, *second = b->record.value->type->name;
    ks_each(route, &l->routes)
        ks_each(wanted, &route->spec->record)
            if (type_is_called(first, wanted->value) != type_is_called(second, wanted->value))
                return true;
    return false;
}

/* The newest version that deletes anything is the pattern. */
void tombstones_learn(struct lowering *l, struct deletion deletion)
{
    struct compilation *c = l->c;
    struct deletion *earlier = l->deletion;
    deletion.obstacle = obstacle_of(l, &deletion);
    if (earlier && writes(c, earlier) && !writes(c, &deletion)) {
        earlier->has_events |= deletion.has_events;
        return;
    }
    if (earlier && writes(c, earlier) && routes_tell_apart(l, earlier, &deletion))
        deletion.obstacle =
            ks_format(&c->arena, "it does not say which type of record it deletes; %s", SAY_SKIP);
    if (earlier && writes(c, earlier) && !deletion.obstacle)
        deletion.obstacle = earlier->obstacle;
    deletion.has_events |= earlier && earlier->has_events;
    l->deletion = ks_copy(&c->arena, &deletion, sizeof deletion);
}

static bool is_needed(const struct deletion *deletion, const struct slot *field)
{
    ks_each(key, &deletion->keys)
        if (*key == field)
            return true;
    return event_role_of(&deletion->event, field) == ROLE_KEY;
}

/* What a tombstone has for one of the delete's fields. */
static const struct expr *stand_in(struct lowering *l, const struct deletion *deletion,
                                   const struct field *of)
{
    struct compilation *c = l->c;
    const struct type *type = of->value->type;
    struct exprs leaves = expr_reads(c, of->value);
    const struct expr *leaf = leaves.count ? leaves.items[0] : of->value, *value = NULL;
    const struct slot *field = event_field_of(&deletion->event, leaf->slot);
    const char *origin = leaf->origin ? leaf->origin : "";

    if (field && is_needed(deletion, field))
        value = from_key(l, deletion, field);
    else if (strcmp(of->name, "__deleted") == 0)
        value = cast_try(c, debezium_flag(c, of->name, "true"), type, deletion->event.span);
    else if (!field && strcmp(origin + strspn(origin, "_"), "op") == 0)
        value = type->kind == TYPE_JSON ? expr_json(c, debezium_flag(c, "op", "d"))
                                        : debezium_flag(c, "op", "d");
    return value ? value : expr_null(c, type);
}

static const struct step *lower_as_delete(struct lowering *l, const struct deletion *deletion,
                                          struct record record)
{
    struct compilation *c = l->c;
    struct fields fields = expr_members(c, deletion->record.value);
    ks_each(field, &fields)
        field->value = stand_in(l, deletion, field);
    record.value = expr_struct(c, deletion->record.value, &fields);
    record.is_mark = deletion->record.is_mark;
    return lower_routes(l, record);
}

const struct step *lower_delete_by_key(struct lowering *l, const struct deletion *deletion)
{
    struct compilation *c = l->c;
    struct record record = deletion->record;
    const char *obstacle = deletion->basis > BY_GUESS ? "it does not name the row" : NULL;
    ks_each(field, &deletion->keys)
        if (!from_key(l, deletion, *field))
            obstacle = lacking(l, *field);
    if (obstacle)
        return step_refuse(c, "$key",
                           ks_format(&c->arena, "the delete has no document, and %s", obstacle));

    struct fields fields = expr_members(c, record.value);
    ks_each(field, &fields)
        if (event_field_of(&deletion->event, expr_unguarded(field->value)->slot))
            field->value = stand_in(l, deletion, field);
    record.value = expr_struct(c, record.value, &fields);
    record.is_removal = deletion->step != NULL; /* a log takes it as a marked row */
    record.is_mark &= record.is_removal;
    record.unreliable = NULL;
    return lower_routes(l, record);
}

/* Before any value has shown its schema, only a delete by the key as it stands is sure to fit. */
static const char *obstacle_without_schema(struct lowering *l, const struct debezium *options)
{
    bool is_plain = options->deletes.value == DELETES_DELETE && !l->plan->target->deletes_by_fields;
    /* It may be a document's, whose id is not what the table holds. */
    is_plain &= l->has_documents || !l->plan->spec->sink.payload.value ||
                l->key->type->kind != TYPE_STRUCT || type_member_index(l->key->type, "id") < 0 ||
                expr_field(l->c, l->key, "id")->type->kind != TYPE_STRING;
    ks_each(entry, &options->add_fields)
        is_plain &= !debezium_names_table(entry->value);
    ks_each(transform, &l->transforms)
        is_plain &= transform->kind != &value_to_key_transform;
    ks_each(route, &l->routes) {
        const struct spec_route *given = route->spec;
        is_plain &= !given->record.count;
        if (!l->plan->target->has_tables || l->plan->spec->sink.keys_from.value == KEYS_FROM_KEY ||
            given->drop.value)
            continue;
        const struct texts *keys = given->delete_keys.count ? &given->delete_keys : &given->keys;
        is_plain &= keys->count && !given->extract && l->key->type->kind == TYPE_STRUCT;
        ks_each(name, keys)
            is_plain = is_plain && type_member_index(l->key->type, name->value) >= 0;
    }
    return is_plain ? NULL : "no value has shown yet what its row is like; set source.value.schema";
}

static const struct step *lower_without_schema(struct lowering *l, struct record record)
{
    struct fields fields = {0};
    if (l->key->type->kind == TYPE_STRUCT)
        fields = expr_lifted_members(l->c, l->key);
    record.value = expr_struct(l->c, NULL, &fields);
    return lower_routes(l, record);
}

const struct step *lower_change_tombstone(struct lowering *l, const struct record *tombstone)
{
    struct compilation *c = l->c;
    const struct debezium *options = l->transforms.items[0].options;
    const struct deletion *deletion = l->deletion;
    struct number said = l->plan->spec->sink.tombstones;
    const struct step *skip = step_skip(c, KS_SKIP_TOMBSTONE);
    if (options->deletes.value == DELETES_DROP || l->is_keyless ||
        (said.node && said.value == TOMBSTONES_SKIP))
        return skip;
    if (!deletion && l->stream->values.count)
        return NULL;

    const char *obstacle = deletion ? deletion->obstacle : obstacle_without_schema(l, options);
    if (said.node && said.value == TOMBSTONES_ERROR)
        obstacle = "sink.tombstones is error";
    struct record record = *tombstone;
    record.is_tombstone = false;
    record.is_implied = true;

    const struct step *step = skip;
    if (obstacle)
        step = step_refuse(
            c, "$value",
            ks_format(&c->arena, "it is a tombstone with no delete event, and %s", obstacle));
    else if (!deletion)
        step = lower_without_schema(l, record);
    else if (deletion->step)
        step = lower_as_delete(l, deletion, record);
    if (step == skip || (deletion && !deletion->has_events))
        return step;

    /* In doubt, a delete is done twice sooner than not at all, and a refusal is left out. */
    const char *test = obstacle ? "ks_may_follow_delete" : "ks_follows_delete";
    return step_if(c, l->transforms.items[0].span,
                   expr_call(c, (struct span){0}, type_of(TYPE_BOOLEAN), test, record.offset), skip,
                   step);
}
