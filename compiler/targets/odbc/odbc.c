/* A row for Oracle or Netezza: one call of an encoder for each cell. */
#include "compiler/targets/odbc/odbc.h"

#include "compiler/emit/emit.h"

static const char *rule_names(struct compilation *c, int rules)
{
    static const char *const names[] = {"KS_ODBC_NOT_EMPTY", "KS_ODBC_IN_BYTES", "KS_ODBC_IN_UTF16",
                                        "KS_ODBC_LATIN9",    "KS_ODBC_NORMAL",   "KS_ODBC_JULIAN"};
    struct ks_strings set = {0};
    for (size_t bit = 0; bit < KS_COUNT(names); bit++)
        if (rules >> bit & 1)
            ks_push(&c->arena, &set, names[bit]);
    return set.count ? ks_join(&c->arena, &set, " | ") : "0";
}

/* An encoder's name after ks_odbc_, and its arguments after the value. */
struct encoder {
    const char *name, *arguments;
};

#define ENCODER(name, ...) ((struct encoder){(name), ks_format(&c->arena, ", " __VA_ARGS__)})

static struct encoder encoder_for(struct compilation *c, const struct ks_odbc_type *type,
                                  enum ks_odbc_kind wire, const struct type *value)
{
    const char *rules = rule_names(c, type->rules);
    int size = type->size;
    switch (wire == KS_ODBC_JSON ? type->base->kind : wire) {
    case KS_ODBC_BOOLEAN:
        return (struct encoder){"boolean", ""};
    case KS_ODBC_INTEGER:
        return ENCODER("integer", "%d", size);
    case KS_ODBC_DECIMAL:
        if (type_is_integer(value))
            return ENCODER("whole", "%d", size - type->scale);
        return type->floating ? ENCODER("floating", "%d", size)
                              : ENCODER("fixed", "%d, %d", size, type->scale);
    case KS_ODBC_FLOAT32:
    case KS_ODBC_FLOAT64:
        return ENCODER("float", "%d, %s", size, rules);
    case KS_ODBC_BYTES:
        return ENCODER("bytes", "%d, %s", size, rules);
    case KS_ODBC_JSON:
        return ENCODER("text", "%d, KS_ODBC_IN_BYTES", size);
    case KS_ODBC_DATE:
        return ENCODER("date", "%s", rules);
    case KS_ODBC_TIME:
        return ENCODER("time", "%s, %d", expr_unit(c, value->unit)->name, size);
    case KS_ODBC_TIMESTAMP:
        return ENCODER("timestamp", "%s, %d, %s", expr_unit(c, value->unit)->name, size, rules);
    default:
        return ENCODER("text", "%d, %s", size, rules);
    }
}

void odbc_emit_row(struct emitter *e, const struct odbc_target *target, const struct write *write)
{
    ks_each(cell, &write->cells) {
        const char *name = emit_value(e, cell->value), *origin = expr_origin(cell->value);
        if (cell->value->kind == EXPR_NULL || cell->value->type->kind == TYPE_NULL) {
            emit_line(e, "ks_odbc_null(rec, &%s);", name);
            continue;
        }
        struct ks_odbc_type type = odbc_column_type(e->c, target, cell->column);
        struct encoder encoder = encoder_for(e->c, &type, cell->column->wire, cell->value->type);
        emit_step(e, KS_STAGE_WRITE, origin ? origin : cell->column->name, "ks_odbc_%s(rec, &%s%s)",
                  encoder.name, name, encoder.arguments);
    }
}
