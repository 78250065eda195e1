/* From Avro to a PostgreSQL row in one pass. Most cells are a field as it stands, and come in the
 * fields' order: runs of those become a KS_RELAY. Each other cell is written in the ordinary way,
 * as soon as the fields that it needs have been read. */
#include "compiler/targets/postgres/postgres.h"

#include <string.h>

#include "compiler/emit/decoder.h"
#include "compiler/emit/function.h"
#include "compiler/formats/avro/decoder.h"
#include "compiler/generate/program.h"
#include "runtime/base/buffer.h"

static const struct {
    enum avro_kind from;
    enum type_kind type;
    int wire;
    const char *kind; /* enum ks_relay_kind */
    enum ks_unit unit;
} relays[] = {
    {AVRO_KIND_STRING, TYPE_STRING, KS_PG_TEXT, .kind = "TEXT"},
    {AVRO_KIND_STRING, TYPE_STRING, KS_PG_VARCHAR, .kind = "TEXT"},
    {AVRO_KIND_BOOLEAN, TYPE_BOOLEAN, KS_PG_BOOLEAN, .kind = "BOOLEAN"},
    {AVRO_KIND_INT, TYPE_INT32, KS_PG_INT4, .kind = "INTEGER"},
    {AVRO_KIND_INT, TYPE_DATE, KS_PG_DATE, .kind = "DATE"},
    {AVRO_KIND_LONG, TYPE_INT64, KS_PG_INT8, .kind = "BIGINT"},
    {AVRO_KIND_LONG, TYPE_TIMESTAMP, KS_PG_TIMESTAMP, "MILLIS", KS_MILLIS},
    {AVRO_KIND_LONG, TYPE_TIMESTAMP, KS_PG_TIMESTAMP, "MICROS", KS_MICROS},
    {AVRO_KIND_LONG, TYPE_TIMESTAMP, KS_PG_TIMESTAMPTZ, "MILLIS", KS_MILLIS},
    {AVRO_KIND_LONG, TYPE_TIMESTAMP, KS_PG_TIMESTAMPTZ, "MICROS", KS_MICROS},
    {AVRO_KIND_FLOAT, TYPE_FLOAT32, KS_PG_FLOAT4, .kind = "REAL"},
    {AVRO_KIND_DOUBLE, TYPE_FLOAT64, KS_PG_FLOAT8, .kind = "DOUBLE"},
};

/* A cell that a relay could write, or zeros. */
struct candidate {
    const struct slot *slot;
    const struct slot *field; /* the root's member that holds it */
    const char *kind;
};

/* What becomes of one of the root's fields. */
struct passage {
    size_t candidates; /* within it */
    bool is_needed;    /* by a cell that is no candidate */
    const char *steps; /* that relay it, or NULL */
    const char *then;  /* the lines that follow its reading, or NULL */
};

struct relay {
    struct emitter *e;
    struct slot *root;
    const struct avro *record;
    const struct write *write;
    struct candidate *cells;
    struct passage *fields;
    const char *first; /* the lines before any field */
    size_t passed;     /* fields that the cells so far have needed, or gone by */
};

#define format(r, ...) ks_format(&(r)->e->c->arena, __VA_ARGS__)

static const struct expr *without_retyping(const struct expr *value)
{
    while (value->kind == EXPR_RETYPE)
        value = value->args.items[0];
    return value;
}

static bool is_call_of(const struct expr *value, const char *function)
{
    value = without_retyping(value);
    return value->kind == EXPR_CALL && strcmp(value->name, function) == 0;
}

/* The slot whose bytes mean `value`, or NULL. A long is a timestamp just as one declared so is. */
static const struct slot *plain_slot(const struct expr *value)
{
    const struct expr *bare = without_retyping(value);
    enum type_kind kind = value->type->kind;
    if (kind == TYPE_TIMESTAMP &&
        (is_call_of(bare, "ks_ticks_to_timestamp") || is_call_of(bare, "ks_likely_millis"))) {
        bare = without_retyping(bare->args.items[0]);
        kind = TYPE_INT64;
    }
    return bare->kind == EXPR_INPUT && bare->slot->type->kind == kind ? bare->slot : NULL;
}

/* The member of `record` that is `slot` or holds it; NULL when there is none. */
static const struct slot *member_around(const struct slot *record, const struct slot *slot)
{
    while (slot && slot_container(slot) != record)
        slot = slot_container(slot);
    return slot;
}

static struct candidate find_candidate(const struct relay *r, const struct cell *cell)
{
    const struct type *type = cell->value->type;
    const struct slot *slot = plain_slot(cell->value), *field = member_around(r->root, slot);
    struct ks_pg_type column = postgres_column_type(r->e->c, cell->column);
    if (!field || !slot->type->wire || column.precision >= 0)
        return (struct candidate){0};

    for (size_t i = 0; i < KS_COUNT(relays); i++)
        if (relays[i].from == avro_bare(slot->type->wire)->kind && relays[i].type == type->kind &&
            relays[i].wire == column.wire && (!relays[i].unit || relays[i].unit == type->unit))
            return (struct candidate){slot, field,
                                      is_call_of(cell->value, "ks_likely_millis") ? "LIKELY_MILLIS"
                                                                                  : relays[i].kind};
    return (struct candidate){0};
}

/* Emits the other cells only to see which fields they read. False when they need the
 * root itself. */
static bool survey(struct relay *r)
{
    struct emitter *e = r->e;
    struct aside aside = emit_aside(e);
    emit_value(e, r->write->topic);
    for (size_t i = 0; i < r->write->cells.count; i++) {
        r->cells[i] = find_candidate(r, &r->write->cells.items[i]);
        if (r->cells[i].slot)
            r->fields[r->cells[i].field->index].candidates++;
        else
            postgres_emit_cell(e, &r->write->cells.items[i]);
    }
    emit_aside_end(e, aside);

    bool reads_root = r->root->local;
    ks_each(field, &r->root->children)
        r->fields[(*field)->index].is_needed = (*field)->wanted;
    emit_forget_locals(r->root);
    e->function->names = (struct ks_map){0};
    e->function->shown = (struct span){0};
    return !reads_root;
}

static const char *indented(const struct relay *r, const char *lines)
{
    struct ks_buffer out = {0};
    for (const char *at = lines; *at; at++) {
        if (at == lines || at[-1] == '\n')
            ks_puts(&out, "    ");
        ks_putc(&out, *at);
    }
    return ks_buffer_finish(&out, &r->e->c->arena);
}

static const char *member_steps(const struct relay *r, const struct slot *record,
                                const struct avro *schema, size_t *cell);

/* The steps that relay all of a value into the cells from *cell on, which moves; or NULL. */
static const char *steps_of(const struct relay *r, const struct slot *slot,
                            const struct avro *schema, size_t *cell)
{
    const struct avro *bare = avro_bare(schema);
    const char *null = avro_null_name(avro_null_place(schema));
    size_t first = *cell;

    if (schema->kind == AVRO_KIND_UNION && (bare == schema || schema->null_index < 0))
        return NULL;
    if (r->cells[first].slot == slot)
        return format(r, "KS_FIELD(%s, %s) %s\n", r->cells[(*cell)++].kind, null,
                      c_comment(r->e, slot->path));

    const char *members = bare->kind == AVRO_KIND_RECORD ? member_steps(r, slot, bare, cell) : NULL;
    if (!members || bare == schema)
        return members;
    return format(r, "KS_RECORD(%s, %zu, %s\n%s)\n", null, *cell - first,
                  c_comment(r->e, slot->path), indented(r, members));
}

static const char *member_steps(const struct relay *r, const struct slot *record,
                                const struct avro *schema, size_t *cell)
{
    struct ks_strings all = {0};
    for (size_t i = 0; i < schema->fields.count; i++) {
        const struct slot *member = member_around(record, r->cells[*cell].slot);
        const char *steps =
            member && (size_t)member->index == i && !schema->fields.items[i].constant
                ? steps_of(r, member, schema->fields.items[i].schema, cell)
                : NULL;
        if (!steps)
            return NULL;
        ks_push(&r->e->c->arena, &all, steps);
    }
    return ks_join(&r->e->c->arena, &all, "");
}

/* Gives the lines of ordinary cells so far their place: after the last field that they read. */
static void settle_lines(struct relay *r)
{
    const char *lines = ks_buffer_finish(&r->e->function->text, &r->e->c->arena);
    if (!*lines)
        return;
    ks_each(field, &r->root->children)
        if ((*field)->wanted && (size_t)(*field)->index >= r->passed)
            r->passed = (size_t)(*field)->index + 1;

    const char **place = r->passed ? &r->fields[r->passed - 1].then : &r->first;
    *place = format(r, "%s%s", *place ? *place : "", lines);
}

/* Relays the field that starts at `cell`, unless it has gone by or another cell reads it too.
 * Returns how many cells that takes care of. */
static size_t relay_field(struct relay *r, size_t cell)
{
    const struct slot *slot = r->cells[cell].field;
    if (!slot || r->fields[slot->index].is_needed || r->record->fields.items[slot->index].constant)
        return 0;

    size_t index = (size_t)slot->index, end = cell;
    const char *steps = steps_of(r, slot, r->record->fields.items[index].schema, &end);
    if (!steps || end - cell != r->fields[index].candidates)
        return 0;
    settle_lines(r);
    if (index < r->passed)
        return 0;
    r->fields[index].steps = steps;
    r->passed = index + 1;
    return end - cell;
}

static void place_cells(struct relay *r)
{
    struct emitter *e = r->e;
    const struct write *write = r->write;
    struct aside aside = emit_aside(e);

    emit_row_start(e, write);
    emit_line(e, "ks_pg_row(rec, %zu);", write->cells.count);
    for (size_t cell = 0; cell < write->cells.count;) {
        size_t relayed = relay_field(r, cell);
        if (!relayed)
            postgres_emit_cell(e, &write->cells.items[cell]);
        cell += relayed ? relayed : 1;
    }
    settle_lines(r);
    emit_aside_end(e, aside);
}

/* The index after the run of relayed fields that starts at `first`. */
static size_t run_end(const struct relay *r, size_t first)
{
    size_t end = first + 1;
    while (end < r->record->fields.count && r->fields[end].steps && !r->fields[end - 1].then)
        end++;
    return end;
}

/* Starting a run costs what relaying one or two cells saves. */
static bool is_worthwhile(const struct relay *r)
{
    size_t cells = 0, runs = 0;
    for (size_t i = 0; i < r->record->fields.count; i++) {
        const struct passage *field = &r->fields[i];
        cells += field->steps ? field->candidates : 0;
        runs += field->steps && (i == 0 || !field[-1].steps || field[-1].then);
    }
    return cells > 2 * runs;
}

static void emit_run(const struct relay *r, size_t first, size_t end)
{
    size_t cells = 0;
    for (size_t i = first; i < end; i++)
        cells += r->fields[i].candidates;
    emit_line(r->e, "KS_RELAY(in, %zu,", cells);
    for (size_t i = first; i < end; i++)
        emit_lines(r->e, indented(r, r->fields[i].steps));
    emit_line(r->e, ");");
}

static void emit_pass(const struct relay *r)
{
    struct emitter *e = r->e;
    emit_declare_locals(e, r->root);
    emit_lines(e, r->first ? r->first : "");
    avro_emit_open(e, "rec->value");
    for (size_t i = 0, end; i < r->record->fields.count; i = end) {
        end = r->fields[i].steps ? run_end(r, i) : i + 1;
        if (r->fields[i].steps)
            emit_run(r, i, end);
        else
            avro_emit_field(e, r->root, i);
        if (r->fields[end - 1].then)
            emit_lines(e, r->fields[end - 1].then);
    }
    avro_emit_close(e, r->root);
    emit_line(e, "return 1;");
}

bool postgres_emit_one_pass(struct emitter *e, const struct version *version)
{
    struct relay r = {e, version->input, version->input->type->wire, .write = version->step->write};
    if (version->step->kind != STEP_WRITE || r.root->decoder != &avro_decoder || !r.record ||
        r.record->kind != AVRO_KIND_RECORD || r.root->type->kind != TYPE_STRUCT)
        return false;

    /* One more than there are cells, at which no steps match. */
    r.cells = ks_new_array(&e->c->arena, struct candidate, r.write->cells.count + 1);
    r.fields = ks_new_array(&e->c->arena, struct passage, r.record->fields.count);
    if (!survey(&r))
        return false;
    place_cells(&r);
    bool is_worth = is_worthwhile(&r);
    if (is_worth)
        emit_pass(&r);
    emit_forget_locals(r.root);
    return is_worth;
}
