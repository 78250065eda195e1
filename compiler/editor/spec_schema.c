#include "compiler/editor/spec_schema.h"

#include <ctype.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/formats/format.h"
#include "compiler/sample/expectation.h"
#include "compiler/spec/inherited.h"
#include "compiler/spec/spec.h"
#include "compiler/targets/targets.h"
#include "compiler/transforms/transform.h"
#include "runtime/base/buffer.h"
#include "runtime/base/quantity.h"

/* Draft 7 is the newest that the YAML language server knows in full. */
#define DRAFT "http://json-schema.org/draft-07/schema#"

static json_t *mapping(struct compilation *c, const struct option *table);

/* Takes both; the first may be such a choice already. */
static json_t *either(json_t *first, json_t *second)
{
    json_t *choices = json_object_get(first, "anyOf");
    if (!choices)
        return json_pack("{s:[oo]}", "anyOf", first, second);
    json_array_append_new(choices, second);
    return first;
}

static json_t *of_type(const char *type)
{
    return json_pack("{s:s}", "type", type);
}

/* kspec reads any scalar as the text that was written. */
static json_t *scalar(void)
{
    return json_pack("{s:[sss]}", "type", "string", "number", "boolean");
}

static json_t *matching(const char *pattern)
{
    return json_pack("{s:s, s:s}", "type", "string", "pattern", pattern);
}

/* One bare item is a list of one. */
static json_t *list_of(json_t *item)
{
    return either(json_pack("{s:s, s:O}", "type", "array", "items", item), item);
}

/* Their alternation in any letter case, for which these patterns have no flag. */
static const char *any_case(struct compilation *c, const struct ks_strings *words)
{
    struct ks_buffer out = {0};
    for (const char *at = ks_join(&c->arena, words, "|"); *at; at++) {
        if (isalpha((unsigned char)*at))
            ks_printf(&out, "[%c%c]", tolower((unsigned char)*at), toupper((unsigned char)*at));
        else
            ks_putc(&out, *at);
    }
    return ks_buffer_finish(&out, &c->arena);
}

/* The enum is what an editor offers, and the pattern what it accepts. */
static json_t *one_of(struct compilation *c, struct ks_strings words)
{
    json_t *offered = json_array();
    ks_each(word, &words)
        json_array_append_new(offered, json_string(*word));
    return either(json_pack("{s:o}", "enum", offered),
                  matching(ks_format(&c->arena, "^(%s)$", any_case(c, &words))));
}

static json_t *choice(struct compilation *c, const struct option *option)
{
    struct ks_strings words = {0};
    for (const char *const *word = option->choices; *word; word++)
        ks_push(&c->arena, &words, *word);
    return one_of(c, words);
}

static json_t *quantity(struct compilation *c, const struct option *option)
{
    const struct ks_quantity *kind = option_quantity(option);
    struct ks_strings units = {0};
    for (const struct ks_quantity_unit *unit = kind->units; unit->name; unit++)
        ks_push(&c->arena, &units, unit->name);
    const char *digits = option->kind == OPTION_FLAG ? "" : "[0-9][0-9_.]* *";
    json_t *schema = matching(ks_format(&c->arena, "^%s(%s)$", digits, any_case(c, &units)));

    for (const char *const *word = option->choices; word && *word; word++)
        schema = either(schema, json_pack("{s:s}", "const", *word));
    if (option->kind == OPTION_FLAG)
        schema = either(of_type("boolean"), schema);
    else if (option->kind != OPTION_NUMBER) /* no unit is needed for nothing */
        schema = option->min ? schema : either(schema, json_pack("{s:i}", "const", 0));
    else
        schema = either(json_pack("{s:s, s:I, s:I}", "type", "integer", "minimum",
                                  (json_int_t)option->min, "maximum",
                                  (json_int_t)(option->max ? option->max : INT64_MAX)),
                        schema);
    if (option->flags & OPTION_BY_NAME) {
        json_t *each = json_deep_copy(schema);
        schema =
            either(schema, json_pack("{s:s, s:o}", "type", "object", "additionalProperties", each));
    }
    return option->flags & OPTION_VARIABLES ? either(schema, matching("\\$\\{")) : schema;
}

static json_t *text(struct compilation *c, const struct option *table, const struct option *option)
{
    if (strcmp(option->name, "dialect") == 0)
        return one_of(c, target_names(c));
    if (strcmp(option->name, "format") == 0 && option_find(table, "subjects"))
        return one_of(c, format_names(c));
    return option->flags & OPTION_JOINS ? list_of(scalar()) : scalar();
}

static json_t *pairs(const struct option *option)
{
    json_t *map = json_pack("{s:s, s:o}", "type", "object", "additionalProperties", scalar());
    return option->flags & OPTION_COMMAS ? either(map, list_of(matching(":"))) : map;
}

static json_t *value(struct compilation *c, const struct option *table,
                     const struct option *option);

/* A mapping, or the bare value of its shorthand, or nothing if it needs nothing. */
static json_t *section(struct compilation *c, const struct option *table, bool may_be_empty)
{
    json_t *schema = mapping(c, table);
    for (const struct option *option = table; option->name; option++)
        if (option->flags & OPTION_SHORTHAND)
            schema = either(schema, value(c, table, option));
    return may_be_empty ? either(schema, of_type("null")) : schema;
}

static bool needs_options(const struct transform_kind *kind)
{
    for (const struct option *option = kind->options; option && option->name; option++)
        if (option->flags & OPTION_REQUIRED)
            return true;
    return !kind->options;
}

/* One without a table reads its own: an expression, or a mapping of fields. */
static json_t *transform_options(struct compilation *c, const struct transform_kind *kind)
{
    json_t *schema = kind->options ? section(c, kind->options, !needs_options(kind))
                                   : either(of_type("object"), scalar());
    json_object_set_new(schema, "description", json_string(kind->help));
    return schema;
}

/* A name alone, or a mapping of exactly one name to its options, beside `when` and `part`. */
static json_t *transform(struct compilation *c)
{
    json_t *item = mapping(c, transform_modifiers), *names = json_array(), *bare = json_array();
    for (const struct transform_kind *const *kind = transform_kinds; *kind; kind++) {
        json_object_set_new(json_object_get(item, "properties"), (*kind)->name,
                            transform_options(c, *kind));
        json_array_append_new(names, json_pack("{s:[s]}", "required", (*kind)->name));
        if (!needs_options(*kind))
            json_array_append_new(bare, json_string((*kind)->name));
    }
    json_object_set_new(item, "oneOf", names);
    return either(item, json_pack("{s:o}", "enum", bare));
}

/* The lists that other stages read. Each has its item among the schema's definitions. */
static const struct {
    const char *option, *item;
    const struct option *table; /* NULL for transforms, which have many */
} lists[] = {
    {"routes", "route", route_options},
    {"transforms", "transform", NULL},
    {"tests", "test", test_options},
    {"expect", "write", expectation_options},
};

/* An entry of sink.commands, for any target that takes them. */
static json_t *command(struct compilation *c)
{
    json_t *schema = NULL;
    for (const struct target *const *target = all_targets; *target; target++) {
        if (!((*target)->takes & TAKES_COMMANDS))
            continue;
        json_t *entry = section(c, (*target)->command_options, false);
        schema = schema ? either(schema, entry) : entry;
    }
    return schema;
}

static json_t *node(struct compilation *c, const struct option *option)
{
    if (strcmp(option->name, "commands") == 0)
        return json_pack("{s:s, s:o}", "type", "object", "additionalProperties", command(c));
    for (size_t i = 0; i < KS_COUNT(lists); i++) {
        if (strcmp(option->name, lists[i].option) != 0)
            continue;
        const char *item = ks_format(&c->arena, "#/definitions/%s", lists[i].item);
        json_t *schema = json_pack("{s:s}", "$ref", item);
        if (inherited_applies(option->name))
            schema = either(schema, json_pack("{s:s}", "const", INHERITED));
        return either(list_of(schema), of_type("null"));
    }
    return json_object();
}

static json_t *value(struct compilation *c, const struct option *table, const struct option *option)
{
    switch (option->kind) {
    case OPTION_TEXT:
        return text(c, table, option);
    case OPTION_TEXTS:
        return list_of(scalar());
    case OPTION_PAIRS:
        return pairs(option);
    case OPTION_CHOICE:
        return choice(c, option);
    case OPTION_SECTION:
        return section(c, option->options, !(option->flags & OPTION_REQUIRED));
    case OPTION_NODE:
        return node(c, option);
    default:
        return quantity(c, option);
    }
}

/* Its own name first, then an older one, and both with dots as Connect writes them. */
static struct ks_strings spellings(struct compilation *c, const struct option *option)
{
    const char *names[] = {option->name, option->alias};
    struct ks_strings all = {0};
    for (size_t i = 0; i < KS_COUNT(names) && names[i]; i++) {
        char *dotted = ks_strdup(&c->arena, names[i]);
        for (char *at; (at = strchr(dotted, '_'));)
            *at = '.';
        ks_push(&c->arena, &all, names[i]);
        if (strcmp(dotted, names[i]) != 0)
            ks_push(&c->arena, &all, dotted);
    }
    return all;
}

static void add_rule(json_t *schema, json_t *rule)
{
    if (!json_object_get(schema, "allOf"))
        json_object_set_new(schema, "allOf", json_array());
    json_array_append_new(json_object_get(schema, "allOf"), rule);
}

static json_t *requiring(const struct ks_strings *names)
{
    json_t *rule = json_pack("{s:[s]}", "required", names->items[0]);
    for (size_t i = 1; i < names->count; i++)
        rule = either(rule, json_pack("{s:[s]}", "required", names->items[i]));
    return rule;
}

/* Other spellings go under patternProperties, which editors accept but do not offer. */
static void add_option(struct compilation *c, json_t *schema, const struct option *table,
                       const struct option *option)
{
    json_t *property = value(c, table, option);
    const char *help =
        option->fallback ? ks_format(&c->arena, "%s (default: %s)", option->help, option->fallback)
                         : option->help;
    json_object_set_new(property, "description", json_string(help));
    json_object_set_new(json_object_get(schema, "properties"), option->name, property);

    struct ks_strings names = spellings(c, option);
    struct ks_strings others = {names.items + 1, .count = names.count - 1};
    if (others.count)
        json_object_set(json_object_get(schema, "patternProperties"),
                        ks_format(&c->arena, "^(%s)$", ks_join(&c->arena, &others, "|")), property);
    if (option->flags & OPTION_REQUIRED && !option->group)
        add_rule(schema, requiring(&names));
}

static json_t *dialect_rule(const struct option *table, const struct target *target)
{
    json_t *needed = json_array(), *refused = json_object();
    for (const struct option *option = table; option->name; option++) {
        if (!option_is_for(option, target->takes))
            json_object_set_new(refused, option->name, json_false());
        else if (option->group && option->flags & OPTION_REQUIRED)
            json_array_append_new(needed, json_string(option->name));
    }
    return json_pack("{s:{s:{s:{s:s}}, s:[s]}, s:{s:o, s:o}}", "if", "properties", "dialect",
                     "const", target->name, "required", "dialect", "then", "required", needed,
                     "properties", refused);
}

static json_t *mapping(struct compilation *c, const struct option *table)
{
    json_t *schema = json_pack("{s:s, s:{}, s:{}, s:b}", "type", "object", "properties",
                               "patternProperties", "additionalProperties", false);
    for (const struct option *option = table; option->name; option++)
        add_option(c, schema, table, option);
    if (option_find(table, "dialect"))
        for (const struct target *const *target = all_targets; *target; target++)
            add_rule(schema, dialect_rule(table, *target));
    return schema;
}

/* A file that extends or is extended may leave anything out, and may remove an option by null. */
static void relax(json_t *schema)
{
    const char *name;
    size_t i;
    json_t *inner;
    json_object_del(schema, "allOf");
    json_array_foreach(json_object_get(schema, "anyOf"), i, inner) relax(inner);

    static const char *const groups[] = {"properties", "patternProperties"};
    for (i = 0; i < KS_COUNT(groups); i++) {
        json_t *group = json_object_get(schema, groups[i]);
        json_object_foreach(group, name, inner)
        {
            relax(inner);
            json_t *nullable = either(json_incref(inner), of_type("null"));
            json_object_set(nullable, "description", json_object_get(inner, "description"));
            json_object_set_new(group, name, nullable);
        }
    }
    inner = json_object_get(schema, "additionalProperties");
    if (json_is_object(inner))
        json_object_set_new(schema, "additionalProperties",
                            either(json_incref(inner), of_type("null")));
}

/* The top level without its rules, for a file that is only extended. */
static json_t *base(void)
{
    json_t *properties = json_object();
    for (const struct option *option = spec_options; option->name; option++)
        json_object_set_new(properties, option->name,
                            json_pack("{s:s+}", "$ref", "#/properties/", option->name));
    return json_pack("{s:s, s:o, s:b}", "type", "object", "properties", properties,
                     "additionalProperties", false);
}

const char *spec_schema_print(struct compilation *c)
{
    json_t *definitions = json_object();
    for (size_t i = 0; i < KS_COUNT(lists); i++)
        json_object_set_new(definitions, lists[i].item,
                            lists[i].table ? mapping(c, lists[i].table) : transform(c));
    json_t *root = json_pack("{s:s, s:s}", "$schema", DRAFT, "title", "kspec spec");
    json_t *whole = mapping(c, spec_options), *partial = json_deep_copy(whole);
    relax(partial);
    json_object_update_new(root, partial);
    json_object_update_new(
        root, json_pack("{s:{s:[s]}, s:o}", "if", "required", "extends", "else", whole));
    json_object_set_new(definitions, "base", base());
    json_object_set_new(root, "definitions", definitions);

    char *printed = json_dumps(root, JSON_INDENT(2));
    const char *kept = ks_format(&c->arena, "%s\n", printed);
    free(printed);
    json_decref(root);
    return kept;
}
