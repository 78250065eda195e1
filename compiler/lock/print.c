/* Writes a lock as JSON that reads well in a diff: a schema has one field on each line. */
#include "compiler/lock/lock.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

/* A schema's JSON is broken into lines down to a record's fields, and no further. */
enum {
    BROKEN_LEVELS = 2
};

static json_t *strings_json(const struct ks_strings *strings)
{
    json_t *array = json_array();
    ks_each(text, strings)
        json_array_append_new(array, json_string(*text));
    return array;
}

/* Where a line of a schema's text ends: at its own line break or, in JSON that has none, after a
 * comma or an opening bracket near the top. */
static size_t line_size(const char *text, bool is_packed, int *level)
{
    bool in_string = false;
    size_t i = 0;
    for (; text[i] && is_packed; i++) {
        if (in_string && text[i] == '\\' && text[i + 1])
            i++;
        else if (text[i] == '"')
            in_string = !in_string;
        else if (!in_string && strchr("[]{},", text[i])) {
            *level += (text[i] == '[' || text[i] == '{') - (text[i] == ']' || text[i] == '}');
            if (*level <= BROKEN_LEVELS && (text[i] == ',' || text[i] == '['))
                return i + 1;
        }
    }
    size_t size = strcspn(text, "\n");
    return size + (text[size] == '\n');
}

/* Joined without a separator, the lines are the text to the byte. */
static json_t *lines_json(const char *text)
{
    json_t *lines = json_array();
    bool is_packed = !strchr(text, '\n') && (*text == '{' || *text == '[');
    int level = 0;
    for (size_t size; *text; text += size) {
        size = line_size(text, is_packed, &level);
        json_array_append_new(lines, json_stringn(text, size));
    }
    return lines;
}

static json_t *schema_json(const struct ks_schema *schema)
{
    json_t *references = NULL;
    for (const struct ks_schema *const *at = schema->references; at && *at; at++) {
        references = references ? references : json_array();
        json_array_append_new(references, schema_json(*at));
    }
    json_t *rules = NULL;
    for (const char *const *rule = schema->rules; rule && *rule; rule++) {
        rules = rules ? rules : json_array();
        json_array_append_new(rules, json_string(*rule));
    }
    return json_pack("{s:s*, s:i, s:s, s:s*, s:o, s:o*, s:o*}", "name", schema->name, "version",
                     schema->version, "format", schema->format, "message", schema->message, "text",
                     lines_json(schema->text), "references", references, "rules", rules);
}

static json_t *flag(bool set)
{
    return set ? json_true() : NULL;
}

static json_t *column_json(const struct ks_live_column *column)
{
    bool is_domain = strcmp(column->type, column->base_type) != 0;
    return json_pack("{s:s, s:s, s:s*, s:s*, s:o*, s:o*, s:o*, s:o*, s:o*, s:o*, s:s*}", "name",
                     column->name, "type", column->type, "base_type",
                     is_domain ? column->base_type : NULL, "parts", column->parts, "is_enum",
                     flag(column->is_enum), "not_null", flag(column->not_null), "has_default",
                     flag(column->has_default), "identity", flag(column->identity), "generated",
                     flag(column->generated), "primary", flag(column->primary), "definition",
                     column->definition);
}

static json_t *table_json(const struct ks_live_table *table)
{
    if (!table)
        return json_null();
    json_t *columns = json_array(), *unique_keys = json_array();
    ks_each(column, &table->columns)
        json_array_append_new(columns, column_json(column));
    ks_each(key, &table->unique_keys)
        json_array_append_new(unique_keys, strings_json(key));
    json_t *quirks = table->quirks.count ? json_array() : NULL;
    ks_each(quirk, &table->quirks)
        json_array_append_new(quirks, json_pack("[s, s]", quirk->kind, quirk->name));
    return json_pack("{s:s*, s:s, s:o, s:o, s:o*}", "schema", table->schema, "name", table->name,
                     "columns", columns, "unique_keys", unique_keys, "quirks", quirks);
}

static json_t *lacks_json(const struct lacks *lacks)
{
    json_t *array = json_array();
    ks_each(lack, lacks)
        json_array_append_new(array, json_pack("{s:s, s:s*, s:s*}", "need", lack->need, "column",
                                               lack->column, "grant", lack->grant));
    return array;
}

static json_t *entry_json(enum lock_section section, const struct lock_entry *entry)
{
    if (section == LOCK_TABLES)
        return table_json(entry->table);
    if (section == LOCK_LACKS)
        return lacks_json(&entry->lacks);
    if (section == LOCK_NAMES || section == LOCK_MATCHES)
        return strings_json(&entry->names);
    json_t *schemas = json_array();
    ks_each(schema, &entry->schemas)
        json_array_append_new(schemas, schema_json(*schema));
    return schemas;
}

const char *lock_print(struct compilation *c, const struct lock *lock)
{
    json_t *root = json_pack("{s:i}", "kspec_lock", LOCK_FORMAT);
    for (enum lock_section section = 0; section < LOCK_SECTIONS; section++) {
        if (!lock->sections[section].count)
            continue;
        json_t *entries = json_object();
        ks_each(entry, &lock->sections[section])
            json_object_set_new(entries, entry->key, entry_json(section, entry));
        json_object_set_new(root, lock_section_names[section], entries);
    }
    char *dumped = json_dumps(root, JSON_INDENT(2));
    const char *text = ks_format(&c->arena, "%s\n", dumped);
    free(dumped);
    json_decref(root);
    return text;
}
