/* Looks for a record's hidden places in what its writes hold. A write shows one when an ingredient
 * of a cell is that place, a part of it, something around it or a namesake, and is neither hashed
 * nor cut. That is a leak unless the spec has asked for it in one of three ways: it has copied the
 * field to another, moved it to the key or a header, or named it as a key column. */
#include "compiler/plan/hidden.h"

#include <string.h>
#include <strings.h>

/* One thing that a write hands to its target. */
struct output {
    const char *what; /* for messages */
    const struct expr *value;
    const char *key_field; /* of a table's key column */
    bool is_payload;       /* one that no transform has touched */
};

struct inspection {
    struct lowering *l;
    struct compilation *c;
    const struct record *record;
    KS_LIST(struct output) outputs;
    const struct step *step;
    struct ks_map guarded;
};

static const struct ingredients *ingredients_of(const struct inspection *in,
                                                const struct expr *value)
{
    return provenance_of(&in->l->hiding->provenance, value);
}

static bool shows(const struct inspection *in, const struct expr *value, const char *place)
{
    const struct ingredients *ingredients = ingredients_of(in, value);
    ks_each(ingredient, ingredients)
        if (ingredient->exposure == EXPOSED_WHOLE && place_is(ingredient->place, place))
            return true;
    return false;
}

static bool is_in_header(const struct inspection *in, const char *place)
{
    ks_each(edit, &in->record->header_edits)
        if (edit->value && shows(in, edit->value, place))
            return true;
    return false;
}

/* Outputs. */

static struct output output_of(const struct inspection *in, const struct write *write, size_t index)
{
    const struct target *target = in->l->plan->target;
    const struct cell *cell = &write->cells.items[index];
    const char *name = cell->column->name, *payload = in->l->plan->spec->sink.payload.value;
    struct output output = {.what = "the sink's arguments", .value = cell->value};
    if (target->has_tables) {
        output.what = ks_format(&in->c->arena, "column \"%s\"", name);
        output.key_field = index < write->key_count ? cell->column->field : NULL;
        output.is_payload = in->l->decoded && payload && strcmp(cell->column->field, payload) == 0;
    }
    if (target->cell_label)
        output.what = target->cell_label(in->c, write, index);
    if (target->forwards_record && index == target->key_start)
        output.value = in->record->key;
    return output;
}

static void add_outputs(struct inspection *in, const struct step *step)
{
    for (; step->kind == STEP_IF; step = step->otherwise)
        add_outputs(in, step->then);
    ks_each(part, &step->all)
        add_outputs(in, *part);
    for (size_t i = 0; step->kind == STEP_WRITE && i < step->write->cells.count; i++)
        ks_push(&in->c->arena, &in->outputs, output_of(in, step->write, i));
}

/* Which ingredients are a hidden field. */

static bool same_column(const struct inspection *in, const char *a, const char *b)
{
    return strcasecmp(column_name(in->c, in->l->plan, a), column_name(in->c, in->l->plan, b)) == 0;
}

/* A key that is one value has no name but that of its column. */
static bool fills_its_column(const struct inspection *in, const struct hidden *hidden,
                             const struct output *output, const struct ingredient *ingredient)
{
    if (!output->key_field || !place_holds("$key", ingredient->place) || hidden->in_key)
        return false;
    bool has_its_name = hidden->how <= EXCLUDED || hidden_is_replaced(in->c, hidden) ||
                        hidden_is(hidden, ingredient->place);
    return (has_its_name && same_column(in, output->key_field, hidden->name)) ||
           same_column(in, output->key_field, place_name(hidden->place));
}

static bool reveals(const struct inspection *in, const struct hidden *hidden,
                    const struct output *output, const struct ingredient *ingredient)
{
    if (ingredient->exposure != EXPOSED_WHOLE ||
        ingredient_is_absent_when(ingredient, hidden->when))
        return false;
    ks_each(namesake, &hidden->namesakes)
        if (ingredient_overlaps(ingredient, *namesake) &&
            !(hidden->in_key && ks_map_find(&in->l->hiding->conditional, *namesake)))
            return true;
    return ingredient_overlaps(ingredient, hidden->place) ||
           fills_its_column(in, hidden, output, ingredient);
}

/* What the spec has asked for. */

static bool is_a_copy(const struct hidden *hidden, const struct ingredient *ingredient)
{
    ks_each(copy, &hidden->copies)
        if (place_holds(*copy, ingredient->place))
            return true;
    return false;
}

/* Connect's way to move a field is to copy it with value_to_key, and then to exclude it. */
static bool is_moved(const struct inspection *in, const struct hidden *hidden,
                     const struct ingredient *ingredient)
{
    const char *place = ingredient->place;
    return hidden->how == EXCLUDED && place_holds(hidden->place, place) &&
           (is_in_header(in, place) || (!hidden->in_key && shows(in, in->record->key, place)));
}

/* Not so if the column would take the place of what the field has been replaced by. */
static bool is_named_key(const struct inspection *in, const struct hidden *hidden,
                         const struct output *output)
{
    const struct type *value = in->record->value->type;
    if (!output->key_field || hidden->how == MASKED ||
        (hidden->how != EXCLUDED && same_column(in, output->key_field, hidden->name)) ||
        (value->kind == TYPE_STRUCT && type_member_index(value, output->key_field) >= 0))
        return false;
    ks_each(name, &in->l->route->spec->keys)
        if (same_column(in, name->value, output->key_field))
            return true;
    return false;
}

/* Reports. */

/* Without a key, anyone could reverse the hash of a guessable value by trying them all. */
#define KEYED_HASH "hmac_sha256('${HASH_KEY}', %s)"

/* A key that is hashed otherwise than its field in the value would name another row. */
static const char *way_to_hash_key(const struct inspection *in, const struct hidden *hidden,
                                   const struct ingredient *ingredient, const char *name)
{
    struct ks_arena *arena = &in->c->arena;
    bool has_fields = in->record->key->type->kind == TYPE_STRUCT;
    if (place_holds("$key", ingredient->place) && has_fields)
        name = ingredient->place + strlen("$key.");
    const char *field = has_fields || strcmp(ingredient->place, "$key") != 0 ? name : "$key";
    if (ingredient->type->kind != TYPE_STRING && ingredient->type->kind != TYPE_BYTES)
        field = ks_format(arena, "CAST(%s AS string)", field);
    bool repeats = hidden->how == HASHED;
    const char *hash =
        repeats ? ks_format(arena, "HASH(%s)", field) : ks_format(arena, KEYED_HASH, field);
    return ks_format(arena,
                     "hash it in the key too, with `- {sql: \"SELECT %s%s AS %s\", part: key}`%s%s",
                     has_fields ? "*, " : "", hash, name,
                     repeats ? ", where HASH is the same as in the value" : "",
                     in->l->plan->target->forwards_record && !in->l->plan->spec->sink.key.node
                         ? ", and say how the key is written, as in `sink.key: json`"
                         : "");
}

/* The path within the value of the field that shows the ingredient; empty for the value itself. */
static const char *path_to(const struct inspection *in, const struct expr *value,
                           const struct ingredient *ingredient)
{
    if (expr_unguarded(value)->kind != EXPR_STRUCT && value != in->record->value)
        return "";
    struct fields members = expr_members(in->c, value);
    ks_each(member, &members)
        if (shows(in, member->value, ingredient->place))
            return ks_format(&in->c->arena, ".%s%s", member->name,
                             path_to(in, member->value, ingredient));
    return "";
}

static const char *way_to_exclude(const struct inspection *in, const struct hidden *hidden,
                                  const struct ingredient *ingredient)
{
    struct ks_arena *arena = &in->c->arena;
    const char *secret = hidden->place;
    ks_each(namesake, &hidden->namesakes)
        if (ingredient_overlaps(ingredient, *namesake))
            secret = *namesake;
    bool in_key = !shows(in, in->record->value, ingredient->place);
    bool has_fields = ingredient->left_out || ingredient->type->kind == TYPE_STRUCT;
    const char *within = has_fields ? place_beyond(ingredient->place, secret) : NULL;
    const char *path = ks_format(
        arena, "%s%s", path_to(in, in_key ? in->record->key : in->record->value, ingredient),
        within ? within : "");
    if (*path != '.' || strchr(path, '['))
        return ks_format(arena, "hide \"%s\" as a whole, or do not select it",
                         place_name(ingredient->place));
    return ks_format(arena, "%send the transforms with `- {replace_field: {exclude: %s}%s}`",
                     ingredient->left_out ? "declare it in `fields`, and " : "", path + 1,
                     in_key ? ", part: key" : "");
}

static const char *way_out(const struct inspection *in, const struct hidden *hidden,
                           const struct output *output, const struct ingredient *ingredient)
{
    const char *place = ingredient->place;
    if (is_in_header(in, place))
        return "put `header_from` after this, so that it takes what is left";
    bool is_selected = place_holds("$key", place) && shows(in, in->record->value, place);
    if (hidden->in_key ||
        (!output->key_field && (is_selected || !shows(in, in->record->key, place))))
        return way_to_exclude(in, hidden, ingredient);
    if (place_holds("$key", place))
        return way_to_hash_key(in, hidden, ingredient,
                               output->key_field ? output->key_field : hidden->name);
    return ks_format(&in->c->arena,
                     "put `value_to_key` after this; keys stay distinct if the field is hashed, as "
                     "by `- sql: SELECT *, " KEYED_HASH " AS %s`",
                     place_name(place), hidden->name);
}

static void report_payload(const struct inspection *in, const struct hidden *hidden)
{
    const struct transform *transform = hidden->transform;
    diag_error(in->c, transform ? transform->span : hidden->span, DIAG_PAYLOAD_KEEPS,
               "the payload would keep what `%s` hides",
               transform ? transform->kind->name : "extract")
        ->help = transform ? "where a route has `extract`, the payload is the value as it came: "
                             "drop `extract` or `payload`"
                           : "the payload is the value as it came: drop `payload`; if the field is "
                             "no secret, extract it as it is too";
}

static void report(const struct inspection *in, const struct hidden *hidden, const char *what,
                   const char *help)
{
    diag_error(in->c, hidden->span, DIAG_HIDDEN_LEAKS, "\"%s\" is %s, but %s would hold it",
               hidden->how <= EXCLUDED ? hidden->name : place_name(hidden->place),
               hidden_how(hidden), what)
        ->help = help;
}

/* Tests that have to wait for the record. */

static void guard(struct inspection *in, const char *name, const struct expr *leaks,
                  const char *cause)
{
    if (ks_map_find(&in->guarded, name))
        return;
    ks_map_set(&in->guarded, &in->c->arena, name, name);
    in->step = step_if(in->c, (struct span){0}, leaks, step_refuse(in->c, "$key", cause), in->step);
}

/* Only the record can tell whether a key that is JSON has the field without declaring it. */
static bool guard_json_key(struct inspection *in, const struct hidden *hidden,
                           const struct ingredient *ingredient)
{
    struct compilation *c = in->c;
    const struct expr *key = in->l->key->rests.count ? in->l->key->rests.items->object : in->l->key;
    if (strcmp(ingredient->place, "$key") != 0 || key->type->kind != TYPE_JSON ||
        place_holds("$key", hidden->place))
        return false;
    const char *name = hidden_own_name(c, hidden);
    const struct expr *lacks = expr_is_null(c, key_json_part(c, key, name, false));
    guard(in, name, expr_if(c, lacks, expr_boolean(c, false), expr_boolean(c, true)),
          ks_format(&c->arena,
                    "it has \"%s\", which is %s in the value; declare it in source.key.fields, and "
                    "hash it in the key too",
                    name, hidden_how(hidden)));
    return true;
}

/* A key that is copied unread would never bring its new schemas to this check. */
static void read_copied_key(struct inspection *in)
{
    struct compilation *c = in->c;
    const struct expr *key = in->l->key;
    bool has_versions =
        key->type->kind == TYPE_STRUCT && !in->l->plan->spec->source.key.fields.count;
    if (in->l->plan->target->forwards_record && in->record->key == key && has_versions)
        guard(in, "$key",
              expr_if(c, expr_is_null(c, key), expr_boolean(c, false), expr_boolean(c, false)), "");
}

static void check_kept_header(const struct inspection *in, const struct hidden *hidden)
{
    if (!in->l->plan->target->forwards_record || !place_holds("$headers", hidden->place))
        return;
    const char *name = hidden->place + strlen("$headers.");
    ks_each(edit, &in->record->header_edits)
        if (!edit->value && strcmp(edit->name, name) == 0)
            return;
    report(in, hidden, "the message's headers",
           ks_format(&in->c->arena, "add `- drop_headers: %s` after this", name));
}

static bool keeps_copy(const struct inspection *in, const struct hidden *hidden,
                       const struct expr *part)
{
    const struct ingredients *ingredients = ingredients_of(in, part);
    ks_each(ingredient, ingredients)
        if (is_a_copy(hidden, ingredient) && reveals(in, hidden, &(struct output){0}, ingredient))
            return true;
    return false;
}

/* Is the field written in the clear because the spec says so? Then it is not hidden at all. */
static bool is_public(const struct inspection *in, const struct hidden *hidden)
{
    if (hidden->is_copied && (keeps_copy(in, hidden, in->record->value) ||
                              (hidden->in_key && keeps_copy(in, hidden, in->record->key))))
        return true;
    ks_each(output, &in->outputs) {
        const struct ingredients *ingredients = ingredients_of(in, output->value);
        ks_each(ingredient, ingredients) {
            bool is_part = place_holds(hidden->place, ingredient->place) &&
                           !place_is(hidden->place, ingredient->place);
            if (!output->is_payload && !is_part && reveals(in, hidden, output, ingredient) &&
                (is_moved(in, hidden, ingredient) || is_named_key(in, hidden, output)))
                return true;
        }
    }
    return false;
}

/* A mask is a constant, so each write would land on the row of the one before. */
static void check_masked_keys(const struct inspection *in, const struct hidden *hidden)
{
    bool is_key = false;
    ks_each(output, &in->outputs) {
        if (!output->key_field)
            continue;
        const struct ingredients *ingredients = ingredients_of(in, output->value);
        ks_each(ingredient, ingredients)
            if (!ingredient_is_absent_when(ingredient, hidden->when))
                return;
        is_key |= same_column(in, output->key_field, hidden->name);
    }
    if (is_key && hidden->how == MASKED)
        diag_help(in->c,
                  diag_error(in->c, hidden->span, DIAG_MASKED_KEY,
                             "\"%s\" is the rows' key, and a mask gives them all the same one",
                             hidden->name),
                  "hash it instead, with `sql: SELECT *, " KEYED_HASH " AS %s`",
                  ks_format(&in->c->arena, "CAST(%s AS string)", hidden->name), hidden->name);
}

static void check_outputs(struct inspection *in, const struct hidden *hidden)
{
    ks_each(output, &in->outputs) {
        const struct ingredients *ingredients = ingredients_of(in, output->value);
        ks_each(ingredient, ingredients) {
            if (!reveals(in, hidden, output, ingredient))
                continue;
            if (output->is_payload)
                report_payload(in, hidden);
            else if (!is_a_copy(hidden, ingredient) && !is_moved(in, hidden, ingredient) &&
                     !guard_json_key(in, hidden, ingredient))
                report(in, hidden, output->what, way_out(in, hidden, output, ingredient));
        }
    }
}

/* A field that is only left out of the row may well say which table that is in. */
static void check_name(const struct inspection *in, const struct hidden *hidden)
{
    if (!in->record->name || hidden->how == EXCLUDED)
        return;
    const struct ingredients *ingredients = ingredients_of(in, in->record->name);
    ks_each(ingredient, ingredients)
        if (!is_a_copy(hidden, ingredient) && reveals(in, hidden, &(struct output){0}, ingredient))
            report(in, hidden, "the name from `route_by`", "have `route_by` read another field");
}

static void add_secret(const struct inspection *in, const char *place)
{
    struct ks_strings *secrets = &in->l->hiding->secrets;
    ks_each(secret, secrets)
        if (strcmp(*secret, place) == 0)
            return;
    ks_push(&in->c->arena, secrets, place);
}

static void add_secrets(const struct inspection *in, const struct hidden *hidden)
{
    add_secret(in, hidden->place);
    ks_each(namesake, &hidden->namesakes)
        add_secret(in, *namesake);
    if (in->l->key->type->kind != TYPE_STRUCT) /* it has no name to tell it from the field */
        add_secret(in, "$key");
}

static void list_in_plan(const struct inspection *in, const struct hidden *hidden)
{
    struct plan *plan = in->l->plan;
    const char *field = place_name(hidden->place);
    ks_each(listed, &plan->hidden)
        if (listed->span.start == hidden->span.start && strcmp(listed->field, field) == 0)
            return;
    ks_push(&in->c->arena, &plan->hidden, {field, hidden_how(hidden), hidden->span});
}

/* Each is checked after those that the spec hid before it. */
static void check_all(struct inspection *in)
{
    struct lowering *l = in->l;
    KS_LIST(const struct hidden *) all = {0};
    for (const struct hidden *hidden = in->record->hidden; hidden; hidden = hidden->earlier)
        ks_push(&in->c->arena, &all, hidden);
    while (all.count) {
        const struct hidden *hidden = all.items[--all.count];
        if (is_public(in, hidden))
            continue;
        check_outputs(in, hidden);
        check_name(in, hidden);
        check_kept_header(in, hidden);
        check_masked_keys(in, hidden);
        read_copied_key(in);
        add_secrets(in, hidden);
        if (in->record->is_removal) /* it writes too little to tell what is public */
            continue;
        list_in_plan(in, hidden);
        if (!hidden->in_key)
            ks_push(&in->c->arena, &l->hiding->precedents, {l->stream, l->route, hidden});
    }
}

const struct step *hiding_check(struct lowering *l, const struct record *record,
                                const struct step *step)
{
    struct inspection in = {.l = l, .c = l->c, .record = record, .step = step};
    if (record->hidden || record->is_tombstone)
        add_outputs(&in, step);
    if (!in.outputs.count || record->is_truncate)
        return step;
    check_all(&in);
    ks_each(precedent, &l->hiding->precedents) {
        if (!record->is_tombstone || precedent->stream != l->stream || precedent->route != l->route)
            continue;
        check_outputs(&in, precedent->hidden);
        read_copied_key(&in);
    }
    return in.step;
}
