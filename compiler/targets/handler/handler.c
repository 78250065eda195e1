#include "compiler/targets/handler/handler.h"

#include <string.h>

#include "compiler/emit/emit.h"
#include "compiler/plan/lowering.h"
#include "compiler/plan/unchanged.h"
#include "compiler/schema/extent.h"

static const struct expr *whole_record(struct lowering *l, const struct record *record)
{
    struct compilation *c = l->c;
    const char *route = l->route->spec->name.value;
    struct fields fields = {0};
    ks_push(&c->arena, &fields, {"topic", record->topic});
    ks_push(&c->arena, &fields, {"partition", record->partition});
    ks_push(&c->arena, &fields, {"offset", record->offset});
    ks_push(&c->arena, &fields, {"timestamp", record->timestamp});
    ks_push(&c->arena, &fields, {"route", expr_string(c, route ? route : "")});
    ks_push(&c->arena, &fields, {"deleted", expr_boolean(c, record->is_removal)});
    ks_push(&c->arena, &fields, {"key", expr_optional(c, record->key)});
    ks_push(&c->arena, &fields, {"value", expr_optional(c, record->value)});
    return expr_struct(c, NULL, &fields);
}

static const struct step *lower(struct lowering *l, const struct record *record)
{
    const struct step *unwritten = lower_unwritten(l, record);
    if (unwritten)
        return unwritten;
    if (!extent_check(l->c, record->value->type, EXTENT_OF_ALL,
                      spec_span(l->plan->spec, "sink.handler"), "the handler's struct"))
        return step_skip(l->c, KS_SKIP_FILTERED);

    /* All topics share one table, which stands for the handler. */
    enum ks_op op = record->is_truncate ? KS_TRUNCATE : record->is_removal ? KS_DELETE : KS_INSERT;
    struct write *write = write_new(l, op, expr_string(l->c, "handler"));
    ks_push(&l->c->arena, &write->cells,
            {.column = table_column(l, write->table, "record"), .value = whole_record(l, record)});
    return keep_unchanged(l->c, record, write, false, step_write(l->c, write));
}

static void finish(struct compilation *c, struct plan *plan)
{
    struct span span = spec_span(plan->spec, "sink.handler");
    if (!plan->tables.count) {
        diag_error(c, span, DIAG_NO_COLUMNS, "no known record comes to the handler")->help =
            "its struct is made from the schemas: give one as a `schema` file";
        return;
    }
    struct table *table = plan->tables.items[0];
    struct exprs records = {0};
    ks_each(write, &table->writes)
        ks_push(&c->arena, &records, (*write)->cells.items[0].value);
    const char *text =
        table->live ? table->live->columns.items[0].type : handler_shape_for(c, &records, span);
    if (!text)
        return;

    table->columns.items[0]->sql_type = text;
    const struct ks_shape *shape = ks_shape_parse(&c->arena, text);
    ks_each(write, &table->writes) {
        struct cell *cell = &(*write)->cells.items[0];
        c->at_version = (*write)->version ? (*write)->version->label : NULL;
        cell->value = handler_fit(c, cell->value, shape, "", span);
    }
    c->at_version = NULL;
}

const char *handler_shape(const struct plan *plan)
{
    return plan->tables.items[0]->columns.items[0]->sql_type;
}

static void emit_packing(struct emitter *e, const struct expr *value, const struct ks_shape *shape);

struct items {
    const struct ks_shape *shape;
    const char *count_at;
};

/* A map's item is its whole entry by now. */
static void emit_item(struct emitter *e, const struct expr *key, const struct expr *item,
                      void *context)
{
    (void)key;
    const struct items *items = context;
    emit_line(e, "ks_pack_item(rec, %s);", items->count_at);
    emit_packing(e, item, items->shape);
}

static void emit_present(struct emitter *e, const struct expr *value, const struct ks_shape *shape)
{
    if (shape->kind == KS_SHAPE_STRUCT) {
        struct fields members = expr_members(e->c, value);
        for (size_t i = 0; i < members.count; i++)
            emit_packing(e, members.items[i].value, &shape->members.items[i]);
    } else if (shape->item) {
        struct items items = {shape->item, c_local(e, "count at")};
        emit_line(e, "ks_size %s = ks_pack_items(rec);", items.count_at);
        emit_each(e, value, emit_item, &items);
    } else if (!ks_shape_is_span(shape) || shape->kind == KS_SHAPE_BYTES) {
        emit_line(e, "ks_pack_%s(rec, &%s);", ks_shape_is_span(shape) ? "bytes" : "number",
                  emit_value(e, value));
    } else {
        emit_step(e, KS_STAGE_WRITE, expr_origin(value), "ks_pack_text(rec, &%s)",
                  emit_value(e, value));
    }
}

static void emit_packing(struct emitter *e, const struct expr *value, const struct ks_shape *shape)
{
    if (value->kind == EXPR_NULL) {
        emit_line(e, "ks_pack_presence(rec, &%s);", emit_value(e, value));
    } else if (shape->optional) {
        emit_open(e, "if (ks_pack_presence(rec, &%s))", emit_value(e, value));
        emit_present(e, value, shape);
        emit_close(e);
    } else {
        emit_present(e, value, shape);
    }
}

static void emit_row(struct emitter *e, const struct write *write)
{
    const struct cell *cell = &write->cells.items[0];
    emit_packing(e, cell->value, ks_shape_parse(&e->c->arena, cell->column->sql_type));
}

static const char *destination(const struct plan *plan, const struct write *write)
{
    (void)write;
    return basename(plan->spec->sink.handler.value);
}

const struct target handler_target = {
    .name = "c",
    .sink = "ks_handler_sink",
    .takes = TAKES_HANDLER,
    .shows_every_write = true,
    .key_start = 1,
    .separates_routes = true,
    .deletes_with_value = true,
    .emit_row = emit_row,
    .lower = lower,
    .finish = finish,
    .destination = destination,
    .tombstones = TOMBSTONES_DELETE,
    .max_identifier = sizeof "record",
};
