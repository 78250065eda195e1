/* The format csv: one line, whose columns `fields` names in order. Like JSON's, its decoder is a
 * constant table and one call. The struct's `wire` is its delimiter. */
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "compiler/emit/decoder.h"
#include "compiler/formats/format.h"
#include "compiler/formats/sample.h"
#include "runtime/base/buffer.h"

/* With ksqlDB's words for the two that are hard to see. */
static const char *delimiter_of(const struct spec_part *part)
{
    const char *text = part->delimiter.value;
    return strcasecmp(text, "tab") == 0 ? "\t" : strcasecmp(text, "space") == 0 ? " " : text;
}

static void check_options(struct compilation *c, const struct spec_part *part)
{
    const char *delimiter = delimiter_of(part);
    if (!part->fields.count)
        diag_error(c, part->format.node->span, DIAG_MISSING_OPTION,
                   "a line of csv does not say which columns it has")
            ->help = "name them in order, as in `{format: csv, fields: {id: int64, name: string}}`";
    if (strlen(delimiter) != 1 || isalnum((unsigned char)*delimiter) ||
        strchr("\"\r\n", *delimiter))
        diag_error(c, part->delimiter.node->span, DIAG_OPTION_VALUE, "this cannot be a delimiter")
            ->help = "write one ASCII sign, such as \";\", or the word tab or space";
}

static const struct type *parse(struct compilation *c, const struct ks_schema *schema,
                                const struct spec_part *part, struct span where)
{
    (void)schema, (void)where;
    struct type *line = type_struct(c, NULL);
    bool is_valid = true;
    line->wire = delimiter_of(part);
    ks_each(field, &part->fields) {
        const struct type *type = type_parse(c, field->value.value, field->value.node->span);
        if (type->item || type->kind == TYPE_STRUCT)
            diag_error(c, field->value.node->span, DIAG_UNKNOWN_TYPE,
                       "a column of csv holds one value")
                ->help = "declare it json, or string";
        is_valid &= type->kind != TYPE_ERROR && !type->item && type->kind != TYPE_STRUCT;
        ks_push(&c->arena, line->members, {field->name.value, .type = type});
    }
    return is_valid ? line : type_of(TYPE_ERROR);
}

static const char *reading_of(struct emitter *e, const struct slot *column)
{
    static const char *const readings[TYPE_UNION + 1] = {
        [TYPE_BOOLEAN] = "BOOLEAN",     [TYPE_INT8] = "INTEGER, 8",   [TYPE_INT16] = "INTEGER, 16",
        [TYPE_INT32] = "INTEGER, 32",   [TYPE_INT64] = "INTEGER, 64", [TYPE_FLOAT32] = "FLOAT, 32",
        [TYPE_FLOAT64] = "FLOAT, 64",   [TYPE_STRING] = "STRING",     [TYPE_BYTES] = "BYTES",
        [TYPE_DATE] = "DATE",           [TYPE_TIME] = "TIME",         [TYPE_UUID] = "UUID",
        [TYPE_TIMESTAMP] = "TIMESTAMP", [TYPE_JSON] = "JSON",
    };
    const struct type *type = column->type;
    if (type->kind == TYPE_DECIMAL)
        return ks_format(&e->c->arena, "DECIMAL, %d, %d", type->precision, type->scale);
    bool parses_later = column->logical->kind == TYPE_TIMESTAMP && type->kind == TYPE_STRING;
    return parses_later ? "TIMESTAMP_TEXT" : readings[type->kind];
}

static void read_line(struct emitter *e, struct slot *root, const char *bytes)
{
    struct ks_arena *arena = &e->c->arena;
    const char *columns = c_global(e, "csv columns"), *table = c_global(e, "csv table");
    const char *values = c_local(e, "columns");
    struct ks_strings addresses = {0};

    ks_printf(&e->declarations, "static const struct ks_csv_column %s[] = {\n", columns);
    for (int i = 0; i < (int)root->type->members->count; i++) {
        const struct slot *column = slot_member(e->c, root, i);
        ks_printf(&e->declarations, "    {%s, KS_CSV_AS_%s},\n", c_string(e, column->path),
                  reading_of(e, column));
        ks_push(arena, &addresses, column->local ? ks_format(arena, "&%s", column->local) : "0");
    }
    ks_printf(&e->declarations, "};\nstatic const struct ks_csv_table %s = {%s, %zu, %d, %d};\n\n",
              table, columns, addresses.count, *(const char *)root->type->wire,
              strcmp(root->path, "$key") == 0);

    emit_line(e, "struct ks_value *const %s[] = {%s};", values, ks_join(arena, &addresses, ", "));
    emit_step(e, KS_STAGE_READ, root->path, "ks_csv_read(rec, &%s, &%s, %s)", bytes, table, values);
    if (root->local)
        emit_line(e, "%s = %s;", root->local, bytes);
}

static void put_column(struct ks_buffer *out, const char *text, size_t size, char delimiter)
{
    bool needs_quotes = !size;
    for (size_t i = 0; i < size; i++)
        needs_quotes |= text[i] == delimiter || strchr("\"\r\n", text[i]);
    ks_puts(out, needs_quotes ? "\"" : "");
    for (size_t i = 0; i < size; i++) {
        if (text[i] == '"')
            ks_putc(out, '"');
        ks_putc(out, text[i]);
    }
    ks_puts(out, needs_quotes ? "\"" : "");
}

/* A string is the line itself. An object's values are written as they are spelled, so it is the
 * decoder that judges them. */
static const char *encode(struct compilation *c, const struct type *type, const struct node *value,
                          struct ks_buffer *out, const char **field)
{
    char delimiter = *(const char *)type->wire;
    *field = NULL;
    if (value->kind == NODE_SCALAR) {
        ks_put(out, value->text, value->size);
        return NULL;
    }
    const char *why = sample_check_members(c, type, value, field);
    if (why)
        return why;

    ks_each(member, type->members) {
        const struct node *given = node_get(value, member->name);
        struct ks_buffer json = {0};
        if (member != type->members->items)
            ks_putc(out, delimiter);
        if (!given || given->kind == NODE_NULL)
            continue;
        if (given->kind == NODE_SCALAR && member->type->kind != TYPE_JSON) {
            put_column(out, given->text, given->size, delimiter);
            continue;
        }
        sample_put_json(c, &json, NULL, given);
        put_column(out, ks_buffer_text(&json), ks_buffer_size(&json), delimiter);
        ks_buffer_free(&json);
    }
    return NULL;
}

const struct format csv_format = {
    .name = "csv",
    .home = SCHEMA_OPTIONAL,
    .check_options = check_options,
    .parse = parse,
    .decoder = &(const struct decoder){.read = read_line},
    .encode = encode,
};
