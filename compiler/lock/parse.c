/* Reads a lock. Its objects are described by option tables, as a spec's are. */
#include "compiler/lock/lock.h"

#include <stdlib.h>
#include <string.h>

#include "compiler/spec/option.h"
#include "runtime/base/buffer.h"

/* A lock has no variables, so all its texts are patterns. */
enum {
    NAME = OPTION_PATTERN | OPTION_REQUIRED
};

struct locked_schema {
    struct text name, format, message;
    struct number version;
    struct texts text, rules;
    const struct node *references;
};

static const struct option schema_options[] = {
    {OPTION(locked_schema, name, TEXT, "a reference's name"), .flags = OPTION_PATTERN},
    {OPTION(locked_schema, version, NUMBER, "its version"), .max = INT32_MAX},
    {OPTION(locked_schema, format, TEXT, "its format"), .flags = NAME},
    {OPTION(locked_schema, message, TEXT, "its message indexes"), .flags = OPTION_PATTERN},
    {OPTION(locked_schema, text, TEXTS, "its text"), .flags = OPTION_PATTERN | OPTION_REPEATS},
    {OPTION(locked_schema, rules, TEXTS, "its rules"), .flags = OPTION_PATTERN | OPTION_REPEATS},
    {OPTION(locked_schema, references, NODE, "the schemas that it refers to")},
    {0},
};

struct locked_column {
    struct text name, type, base_type, parts, definition;
    struct number is_enum, not_null, has_default, identity, generated, primary;
};

static const struct option column_options[] = {
    {OPTION(locked_column, name, TEXT, "its name"), .flags = NAME},
    {OPTION(locked_column, type, TEXT, "its type"), .flags = NAME},
    {OPTION(locked_column, base_type, TEXT, "a domain's type"), .flags = OPTION_PATTERN},
    {OPTION(locked_column, parts, TEXT, "what its type is made of"), .flags = OPTION_PATTERN},
    {OPTION(locked_column, definition, TEXT, "its type and attributes"), .flags = OPTION_PATTERN},
    {OPTION(locked_column, is_enum, FLAG, "whether it is an enum")},
    {OPTION(locked_column, not_null, FLAG, "whether it is NOT NULL")},
    {OPTION(locked_column, has_default, FLAG, "whether it has a default")},
    {OPTION(locked_column, identity, FLAG, "whether it is an identity")},
    {OPTION(locked_column, generated, FLAG, "whether it is computed")},
    {OPTION(locked_column, primary, FLAG, "whether it is in the primary key")},
    {0},
};

struct locked_table {
    struct text schema, name;
    const struct node *columns, *unique_keys, *quirks;
};

static const struct option table_options[] = {
    {OPTION(locked_table, schema, TEXT, "its schema"), .flags = OPTION_PATTERN},
    {OPTION(locked_table, name, TEXT, "its name"), .flags = NAME},
    {OPTION(locked_table, columns, NODE, "its columns"), .flags = OPTION_REQUIRED},
    {OPTION(locked_table, unique_keys, NODE, "its unique keys"), .flags = OPTION_REQUIRED},
    {OPTION(locked_table, quirks, NODE, "its policies, rules and such, each as a kind and a name")},
    {0},
};

struct locked_lack {
    struct text need, column, grant;
};

static const struct option lack_options[] = {
    {OPTION(locked_lack, need, TEXT, "what is lacking"), .flags = NAME},
    {OPTION(locked_lack, column, TEXT, "its column"), .flags = OPTION_PATTERN},
    {OPTION(locked_lack, grant, TEXT, "what supplies it"), .flags = OPTION_PATTERN},
    {0},
};

static bool expect(struct compilation *c, const struct node *node, enum node_kind kind)
{
    if (node->kind != kind)
        diag_error(c, node->span, DIAG_BAD_LOCK, "a lock does not have %s here",
                   node_describe(node));
    return node->kind == kind;
}

static struct ks_strings read_strings(struct compilation *c, const struct node *list)
{
    struct ks_strings strings = {0};
    if (expect(c, list, NODE_LIST))
        ks_each(item, &list->items)
            if (expect(c, *item, NODE_SCALAR))
                ks_push(&c->arena, &strings, (*item)->text);
    return strings;
}

static struct ks_schemas read_schemas(struct compilation *c, const struct node *list);

static const struct ks_schema *read_schema(struct compilation *c, const struct node *node)
{
    struct locked_schema given = {0};
    if (!expect(c, node, NODE_MAP) || !options_read(c, schema_options, node, "a schema", &given))
        return NULL;

    struct ks_buffer text = {0};
    ks_each(line, &given.text)
        ks_puts(&text, line->value);
    struct ks_schemas references = {0};
    if (given.references)
        references = read_schemas(c, given.references);
    ks_push(&c->arena, &references, NULL);
    struct ks_strings rules = {0};
    ks_each(rule, &given.rules)
        ks_push(&c->arena, &rules, rule->value);
    ks_push(&c->arena, &rules, NULL);

    struct ks_schema *schema = ks_new(&c->arena, struct ks_schema);
    *schema = (struct ks_schema){.format = given.format.value,
                                 .text = ks_buffer_finish(&text, &c->arena),
                                 .name = given.name.value,
                                 .message = given.message.value,
                                 .version = (int)given.version.value,
                                 .references = references.items,
                                 .rules = rules.items};
    schema->fingerprint = ks_fingerprint(&c->arena, schema);
    return schema;
}

static struct ks_schemas read_schemas(struct compilation *c, const struct node *list)
{
    struct ks_schemas schemas = {0};
    if (!expect(c, list, NODE_LIST))
        return schemas;
    ks_each(item, &list->items) {
        const struct ks_schema *schema = read_schema(c, *item);
        if (schema)
            ks_push(&c->arena, &schemas, schema);
    }
    return schemas;
}

static void read_column(struct compilation *c, const struct node *node, struct ks_live_table *table)
{
    struct locked_column given = {0};
    if (expect(c, node, NODE_MAP) && options_read(c, column_options, node, "a column", &given))
        ks_push(&c->arena, &table->columns,
                {.name = given.name.value,
                 .type = given.type.value,
                 .base_type = given.base_type.value ? given.base_type.value : given.type.value,
                 .parts = given.parts.value,
                 .definition = given.definition.value,
                 .is_enum = given.is_enum.value,
                 .not_null = given.not_null.value,
                 .has_default = given.has_default.value,
                 .identity = given.identity.value,
                 .generated = given.generated.value,
                 .primary = given.primary.value});
}

static const struct ks_live_table *read_table(struct compilation *c, const struct node *node)
{
    struct locked_table given = {0};
    if (node->kind == NODE_NULL || !options_read(c, table_options, node, "a table", &given) ||
        !expect(c, given.columns, NODE_LIST) || !expect(c, given.unique_keys, NODE_LIST))
        return NULL;

    struct ks_live_table *table = ks_new(&c->arena, struct ks_live_table);
    table->schema = given.schema.value;
    table->name = given.name.value;
    ks_each(column, &given.columns->items)
        read_column(c, *column, table);
    ks_each(key, &given.unique_keys->items)
        ks_push(&c->arena, &table->unique_keys, read_strings(c, *key));
    if (given.quirks && expect(c, given.quirks, NODE_LIST))
        ks_each(quirk, &given.quirks->items) {
            struct ks_strings words = read_strings(c, *quirk);
            if (words.count)
                ks_push(&c->arena, &table->quirks,
                        {words.items[0], words.count > 1 ? words.items[1] : ""});
        }
    return table;
}

static struct lacks read_lacks(struct compilation *c, const struct node *list)
{
    struct lacks lacks = {0};
    if (!expect(c, list, NODE_LIST))
        return lacks;
    ks_each(item, &list->items) {
        struct locked_lack given = {0};
        if (expect(c, *item, NODE_MAP) &&
            options_read(c, lack_options, *item, "a privilege", &given))
            ks_push(&c->arena, &lacks, {given.need.value, given.column.value, given.grant.value});
    }
    return lacks;
}

static void read_section(struct compilation *c, struct lock *lock, enum lock_section section,
                         const struct node *map)
{
    if (!map || !expect(c, map, NODE_MAP))
        return;
    ks_each(pair, &map->pairs) {
        struct lock_entry entry = {.key = pair->key->text};
        if (section == LOCK_TABLES)
            entry.table = read_table(c, pair->value);
        else if (section == LOCK_LACKS)
            entry.lacks = read_lacks(c, pair->value);
        else if (section == LOCK_NAMES || section == LOCK_MATCHES)
            entry.names = read_strings(c, pair->value);
        else
            entry.schemas = read_schemas(c, pair->value);
        lock_put(c, lock, section, entry);
    }
}

static bool is_newer(const struct node *root)
{
    const struct node *format = node_get(root, "kspec_lock");
    return format && format->kind == NODE_SCALAR && strtol(format->text, NULL, 10) > LOCK_FORMAT;
}

static bool is_of_this_format(struct compilation *c, const struct node *root)
{
    const struct node *format = node_get(root, "kspec_lock");
    if (!format || format->kind != NODE_SCALAR)
        diag_error(c, node_label(root), DIAG_BAD_LOCK, "this is not a kspec lock");
    else if (strcmp(format->text, ks_format(&c->arena, "%d", LOCK_FORMAT)) != 0)
        diag_error(c, format->span, DIAG_BAD_LOCK,
                   "the lock has format %s, and this kspec knows %d", format->text, LOCK_FORMAT);
    else
        return true;
    return false;
}

bool lock_parse(struct compilation *c, const struct source *file, struct lock *lock)
{
    size_t earlier = c->diagnostics.count;
    const struct node *root = node_from_json(c, (struct span){file, 0, file->size});
    lock->is_newer = root && is_newer(root);
    if (root && is_of_this_format(c, root))
        for (enum lock_section section = 0; section < LOCK_SECTIONS; section++)
            read_section(c, lock, section, node_get(root, lock_section_names[section]));

    /* Nobody edits a lock, so one mistake is enough to hear of, and the remedy is the same. */
    if (c->diagnostics.count == earlier)
        return true;
    c->diagnostics.count = earlier + 1;
    c->diagnostics.items[earlier]->help =
        lock->is_newer ? "use the kspec that wrote it, or delete it and run `kspec lock`"
                       : "write it again with `kspec lock`";
    return false;
}
