/* The MySQL and MariaDB target: one call of an encoder for each cell. */
#include "compiler/targets/mysql/mysql.h"

#include "compiler/emit/emit.h"

/* An encoder's name after ks_mysql_, and its arguments after the value. */
struct encoder {
    const char *name, *arguments;
};

#define ENCODER(name, ...) ((struct encoder){(name), ks_format(&e->c->arena, ", " __VA_ARGS__)})

/* The server reads a YEAR below 100 as one of this century or the last. */
static struct encoder integer_encoder(struct emitter *e, const struct ks_mysql_type *type)
{
    if (ks_mysql_type_is(type, "year"))
        return ENCODER("integer", "1901, 2155");
    int bits = (int)type->size - !type->is_unsigned;
    int64_t most = bits < 63 ? (INT64_C(1) << bits) - 1 : INT64_MAX;
    return type->is_unsigned ? ENCODER("integer", "0, %ld", most)
                             : ENCODER("integer", "-%ld - 1, %ld", most, most);
}

static struct encoder members_encoder(struct emitter *e, const struct ks_mysql_type *type)
{
    struct ks_buffer members = {0};
    ks_each(member, &type->members)
        ks_put(&members, *member, strlen(*member) + 1);
    const char *literal = c_bytes(e, members.start, ks_buffer_size(&members) - 1);
    ks_buffer_free(&members);
    return ENCODER(type->base->encoder, "%s, %zu", literal, type->members.count);
}

/* The size of TEXT counts the bytes of its own character set, which has at most four for each. */
static int64_t surest_length(const struct ks_mysql_type *type)
{
    bool is_narrow = strncmp(type->charset, "latin", strlen("latin")) == 0 ||
                     strncmp(type->charset, "cp125", strlen("cp125")) == 0 ||
                     strcmp(type->charset, "ascii") == 0;
    return is_narrow ? type->size : type->size / 4;
}

static struct encoder encoder_for(struct emitter *e, const struct ks_mysql_type *type,
                                  const struct type *value)
{
    const char *name = type->base->encoder;
    switch (type->wire) {
    case KS_MYSQL_INTEGER:
    case KS_MYSQL_UNSIGNED:
        return value->kind == TYPE_DECIMAL ? (struct encoder){"unsigned", ""}
                                           : integer_encoder(e, type);
    case KS_MYSQL_FLOAT:
    case KS_MYSQL_DOUBLE:
        return !type->size
                   ? (struct encoder){name, ""}
                   : ENCODER("fixed_float", "%d, %ld, %d", type->wire == KS_MYSQL_FLOAT ? 32 : 64,
                             type->size, type->scale);
    case KS_MYSQL_DECIMAL:
        return ENCODER(name, "%ld, %d", type->size, type->scale);
    case KS_MYSQL_DATE:
        return (struct encoder){name, ""};
    case KS_MYSQL_TIME:
    case KS_MYSQL_DATETIME:
        return ENCODER(name, "%s, %ld", expr_unit(e->c, value->unit)->name, type->size);
    default:
        if (type->members.count)
            return members_encoder(e, type);
        return type->charset ? ENCODER("varchar", "%ld", surest_length(type))
                             : ENCODER(name, "%ld", type->size);
    }
}

static void emit_row(struct emitter *e, const struct write *write)
{
    ks_each(cell, &write->cells) {
        const char *name = emit_value(e, cell->value), *origin = expr_origin(cell->value);
        if (cell->value->kind == EXPR_NULL || cell->value->type->kind == TYPE_NULL) {
            emit_line(e, "ks_mysql_null(rec, &%s);", name);
            continue;
        }
        struct ks_mysql_type type = mysql_column_type(e->c, cell->column);
        struct encoder encoder = encoder_for(e, &type, cell->value->type);
        emit_step(e, KS_STAGE_WRITE, origin ? origin : cell->column->name,
                  "ks_mysql_%s(rec, &%s%s)", encoder.name, name, encoder.arguments);
    }
}

const struct target mysql_target = {
    .name = "mysql",
    .sink = "ks_mysql_sink",
    .takes = TAKES_SERVER | TAKES_TABLES | TAKES_DELIVERY | TAKES_RDS,
    .has_tables = true,
    .max_identifier = KS_MYSQL_LONGEST_NAME,
    .max_columns = 1017,
    .reserved_columns = (const char *const[]){"DB_ROW_ID", "DB_TRX_ID", "DB_ROLL_PTR", NULL},
    .default_type = mysql_default_type,
    .canonical_type = mysql_canonical_type,
    .capacity = mysql_capacity,
    .widen = mysql_widen,
    .fills_new_columns = true,
    .deletes_one_of_equals = true,
    .bind = mysql_bind,
    .fit_table = mysql_fit_table,
    .check_indexing = mysql_check_indexing,
    .convert = mysql_convert,
    .emit_row = emit_row,
};
