/* Gathers the schemas that hold for a value, and narrows down its kind. Keywords that only
 * constrain a value of a known kind are of no interest here. */
#include "compiler/formats/json/rules.h"

#include <math.h>
#include <string.h>

enum {
    MAX_LEVELS = 400,
    MAX_STEPS = 20000000, /* each a look at one schema, value or byte */
    STEPS_TO_ENTER = 20,
};

void rules_refuse(struct rules_reader *r, const char *why)
{
    diag_error(r->references.c, r->references.where, DIAG_BAD_SCHEMA, "the JSON Schema %s", why)
        ->help = "correct the schema; if that version is gone from the topic, set `min_version`";
    r->failed = true;
}

bool rules_spend(struct rules_reader *r, size_t steps)
{
    if (!r->failed && (r->steps += steps) > MAX_STEPS)
        rules_refuse(r, "combines its parts in too many ways");
    return !r->failed;
}

bool rules_enter(struct rules_reader *r)
{
    if (!r->failed && r->level == MAX_LEVELS)
        rules_refuse(r, "is nested too deeply, or is one of its own alternatives");
    r->level += rules_spend(r, STEPS_TO_ENTER);
    return !r->failed;
}

void rules_leave(struct rules_reader *r)
{
    r->level--;
}

static unsigned kinds_named(struct rules_reader *r, const json_t *type)
{
    static const struct {
        const char *name;
        unsigned kinds;
    } names[] = {
        {"null", RULE_NULL},     {"boolean", RULE_BOOLEAN}, {"integer", RULE_INTEGER},
        {"number", RULE_NUMBER}, {"string", RULE_STRING},   {"array", RULE_ARRAY},
        {"object", RULE_OBJECT},
    };
    const char *name = json_string_value(type);
    for (size_t i = 0; name && i < KS_COUNT(names); i++)
        if (strcmp(name, names[i].name) == 0)
            return names[i].kinds;
    rules_refuse(r, name ? ks_format(&r->references.c->arena, "has the unknown type \"%s\"", name)
                         : "has a \"type\" that is neither a name nor a list of names");
    return RULE_ANY;
}

static unsigned kind_of_value(const json_t *value)
{
    static const unsigned kinds[] = {
        [JSON_OBJECT] = RULE_OBJECT, [JSON_ARRAY] = RULE_ARRAY,   [JSON_STRING] = RULE_STRING,
        [JSON_TRUE] = RULE_BOOLEAN,  [JSON_FALSE] = RULE_BOOLEAN, [JSON_NULL] = RULE_NULL,
    };
    if (!json_is_number(value))
        return kinds[json_typeof(value)];
    double number = json_number_value(value);
    return number == trunc(number) ? RULE_INTEGER : RULE_NUMBER;
}

static unsigned forbidden_by(struct rules_reader *r, const json_t *schema)
{
    const json_t *type = json_object_get(schema, "type");
    const json_t *values = json_object_get(schema, "enum");
    const json_t *constant = json_object_get(schema, "const");

    if (!rules_spend(r, json_array_size(type) + json_array_size(values)))
        return RULE_ANY;
    unsigned named = !type ? RULE_ANY : json_is_array(type) ? 0 : kinds_named(r, type);
    for (size_t i = 0; i < json_array_size(type); i++)
        named |= kinds_named(r, json_array_get(type, i));
    unsigned listed = json_is_array(values) ? 0 : RULE_ANY;
    for (size_t i = 0; i < json_array_size(values); i++)
        listed |= kind_of_value(json_array_get(values, i));
    unsigned only = constant ? kind_of_value(constant) : RULE_ANY;
    return RULE_ANY & ~(named & listed & only);
}

static bool has_schema(struct rules_reader *r, const struct rules *rules, const json_t *schema)
{
    if (!rules_spend(r, rules->schemas.count))
        return true;
    ks_each(known, &rules->schemas)
        if (*known == schema)
            return true;
    return false;
}

/* When null is the only other choice, a branch holds for every value that is there. */
static void add_choice(struct rules_reader *r, struct rules *rules, const json_t *branches)
{
    struct rules chosen = {0};
    unsigned kinds = 0;
    int count = 0;
    for (size_t i = 0; i < json_array_size(branches) && rules_spend(r, 1); i++) {
        struct rules branch = {0};
        rules_add(r, &branch, json_array_get(branches, i));
        kinds |= RULE_ANY & ~branch.forbidden;
        if (rules_kinds(&branch) & ~RULE_NULL) {
            chosen = branch;
            count++;
        }
    }
    if (json_is_array(branches))
        rules->forbidden |= RULE_ANY & ~kinds;
    rules->has_alternatives |= count > 1 || chosen.has_alternatives;
    ks_each(schema, &chosen.schemas)
        if (count == 1 && !has_schema(r, rules, *schema))
            ks_push(&r->references.c->arena, &rules->schemas, *schema);
}

void rules_add(struct rules_reader *r, struct rules *rules, json_t *schema)
{
    if (json_is_false(schema))
        rules->forbidden = RULE_ANY;
    if (!json_is_object(schema) || has_schema(r, rules, schema) || !rules_enter(r))
        return;
    ks_push(&r->references.c->arena, &rules->schemas, schema);
    rules->forbidden |= forbidden_by(r, schema);

    const json_t *ref = json_object_get(schema, "$ref");
    if (json_is_string(ref) && rules_spend(r, json_string_length(ref))) {
        json_t *target = references_follow(&r->references, schema);
        r->failed |= !target;
        rules_add(r, rules, target);
    }
    const json_t *all = json_object_get(schema, "allOf");
    for (size_t i = 0; i < json_array_size(all) && rules_spend(r, 1); i++)
        rules_add(r, rules, json_array_get(all, i));
    add_choice(r, rules, json_object_get(schema, "oneOf"));
    add_choice(r, rules, json_object_get(schema, "anyOf"));
    rules->has_alternatives |= json_object_get(schema, "if") ||
                               json_object_get(schema, "dependentSchemas") ||
                               json_object_get(schema, "dependencies");
    rules_leave(r);
}

json_t *rules_get(const struct rules *rules, const char *keyword)
{
    json_t *value = NULL;
    for (size_t i = 0; !value && i < rules->schemas.count; i++)
        value = json_object_get(rules->schemas.items[i], keyword);
    return value;
}

/* Strictly, a schema with properties and no type allows a number too; nobody means that. */
unsigned rules_kinds(const struct rules *rules)
{
    if (!rules->forbidden && rules_get(rules, "properties"))
        return RULE_OBJECT | RULE_NULL;
    if (!rules->forbidden && rules_get(rules, "items"))
        return RULE_ARRAY | RULE_NULL;
    return RULE_ANY & ~rules->forbidden;
}
