/* The decoder of Avro: one call for each field, in the schema's order. Throughout, a NULL slot
 * means that nothing reads the value, which is then only checked and passed. */
#include "compiler/formats/avro/decoder.h"

#include <string.h>

#include "compiler/emit/decoder.h"
#include "runtime/base/buffer.h"

/* Where the code being emitted reads from. */
struct reader {
    struct emitter *e;
    const char *in;     /* a pointer to the struct ks_avro */
    const char *unread; /* its place for values that nothing needs */
    const char *depth;  /* to pass to a function that skips a record */
};

/* A value to read. */
struct place {
    const struct avro *schema;
    const struct slot *slot;
    const char *path;
    enum ks_avro_null null;
};

static void read_value(const struct reader *r, const struct avro *schema, const struct slot *slot,
                       const char *path);

#define format(r, ...) ks_format(&(r)->e->c->arena, __VA_ARGS__)

static const char *local_of(const struct slot *slot)
{
    return slot ? slot->local : NULL;
}

static const char *target(const struct reader *r, const struct slot *slot)
{
    return slot && slot->local ? slot->local : r->unread;
}

enum ks_avro_null avro_null_place(const struct avro *schema)
{
    if (schema->null_index < 0)
        return KS_NOT_NULL;
    return schema->null_index == 0 ? KS_NULL_FIRST : KS_NULL_SECOND;
}

const char *avro_null_name(enum ks_avro_null null)
{
    if (null == KS_NOT_NULL)
        return "KS_NOT_NULL";
    return null == KS_NULL_FIRST ? "KS_NULL_FIRST" : "KS_NULL_SECOND";
}

static bool has_fast_forms(const char *helper)
{
    static const char *const helpers[] = {"long", "double", "bytes", "start"};
    for (size_t i = 0; i < KS_COUNT(helpers); i++)
        if (strcmp(helper, helpers[i]) == 0)
            return true;
    return false;
}

/* `more` is the rest of the arguments, each after a comma. */
static void call(const struct reader *r, struct place place, const char *helper, const char *more)
{
    const char *into = target(r, place.slot);
    const char *fast = NULL;
    if (has_fast_forms(helper) && place.null != KS_NULL_SECOND)
        fast =
            format(r, "ks_avro_%s_%s", place.null == KS_NOT_NULL ? "required" : "optional", helper);

    if (fast && strcmp(helper, "bytes") == 0)
        emit_step_in_series(r->e, KS_STAGE_READ, place.path, fast, r->in, into);
    else if (fast)
        emit_step(r->e, KS_STAGE_READ, place.path, "%s(%s, &%s)", fast, r->in, into);
    else
        emit_step(r->e, KS_STAGE_READ, place.path, "ks_avro_%s(%s, &%s, %s%s)", helper, r->in, into,
                  avro_null_name(place.null), more);
}

static const char *symbol_table(const struct reader *r, const struct avro *schema)
{
    struct ks_buffer *out = &r->e->declarations;
    bool is_new;
    const char *name = emit_helper(r->e, "symbols", schema, schema->name, &is_new);
    if (!is_new)
        return name;

    ks_printf(out, "static const struct ks_symbol %s[] = {\n", name);
    ks_each(symbol, &schema->symbols)
        ks_printf(out, "    {%s, %zu},\n", c_string(r->e, *symbol), strlen(*symbol));
    ks_puts(out, "    {0, 0},\n};\n");
    return name;
}

static void read_integer(const struct reader *r, struct place place, const struct type *type)
{
    if (type->kind == TYPE_INT8 || type->kind == TYPE_INT16)
        call(r, place, "small_int", type->kind == TYPE_INT8 ? ", 8" : ", 16");
    else if (type->kind == TYPE_TIME)
        call(r, place, "time", type->unit == KS_MILLIS ? ", KS_MILLIS" : ", KS_MICROS");
    else if (type->kind == TYPE_TIMESTAMP)
        call(r, place, "timestamp", "");
    else
        call(r, place, place.schema->name, "");
}

static void read_bytes(const struct reader *r, struct place place, const struct type *type)
{
    const char *size = NULL;
    if (place.schema->kind == AVRO_KIND_FIXED)
        size = format(r, "%zu", place.schema->size);
    if (place.schema->kind == AVRO_KIND_BODY)
        size = "in.end - in.at";

    if (type->kind == TYPE_DECIMAL && size)
        call(r, place, "fixed_decimal", format(r, ", %s, %d", size, type->scale));
    else if (type->kind == TYPE_DECIMAL)
        call(r, place, "decimal", format(r, ", %d", type->scale));
    else if (size)
        call(r, place, "fixed", format(r, ", %s", size));
    else
        call(r, place, "bytes", "");
}

static void read_scalar(const struct reader *r, struct place place)
{
    /* A value that nothing reads has to be well-formed Avro, but need not be a good date. */
    const struct type *type =
        place.slot && place.slot->local ? place.slot->type : type_of(TYPE_NULL);

    switch (place.schema->kind) {
    case AVRO_KIND_INT:
    case AVRO_KIND_LONG:
        read_integer(r, place, type);
        break;
    case AVRO_KIND_BOOLEAN:
    case AVRO_KIND_FLOAT:
    case AVRO_KIND_DOUBLE:
        call(r, place, place.schema->name, "");
        break;
    case AVRO_KIND_ENUM:
        call(r, place, "enum",
             format(r, ", %s, %zu", symbol_table(r, place.schema), place.schema->symbols.count));
        break;
    default:
        read_bytes(r, place, type);
    }
}

static struct reader open_reader(struct emitter *e, const char *name, const char *bytes);

static void read_default(const struct reader *r, const struct avro_field *field,
                         const struct slot *slot)
{
    struct emitter *e = r->e;
    const char *bytes = c_local(e, format(r, "%s default", field->name));
    emit_line(e, "static const struct ks_value %s = {{.p = (const ks_u8 *)%s}, %zu, 0, 0};", bytes,
              c_bytes(e, field->constant, field->constant_size), field->constant_size);
    struct reader own = open_reader(e, c_local(e, "default in"), bytes);
    read_value(&own, field->schema, slot, slot->path);
}

static void read_field(const struct reader *r, struct place record, size_t index)
{
    const struct avro_field *field = &record.schema->fields.items[index];
    const struct slot *slot = slot_wanted_member(record.slot, (int)index);
    const char *path = strcmp(record.path, "$value") == 0
                           ? field->name
                           : format(r, "%s.%s", record.path, field->name);
    if (!field->constant)
        read_value(r, field->schema, slot, slot ? slot->path : path);
    else if (slot)
        read_default(r, field, slot);
}

static void read_fields(const struct reader *r, struct place record)
{
    for (size_t i = 0; i < record.schema->fields.count; i++)
        read_field(r, record, i);
}

/* A record that the schema names more than once gets a function, which is what lets it recur. */
static void skip_shared_record(const struct reader *r, const struct avro *record)
{
    struct emitter *e = r->e;
    bool is_new;
    const char *name = emit_helper(e, "skip", record, record->name, &is_new);

    if (is_new) {
        emit_function(e, name, "struct ks_avro *in, int depth");
        emit_step(e, KS_STAGE_READ, record->name, "ks_within_depth(rec, depth)");
        read_fields(&(struct reader){e, "in", "in->unread", "depth + 1"},
                    (struct place){.schema = record, .path = record->name});
        emit_line(e, "return 1;");
        emit_function_end(e);
    }
    emit_line(e, "if (!%s(rec, %s, %s))", name, r->in, r->depth);
    emit_line(e, "    return 0;");
}

static void read_record(const struct reader *r, struct place record)
{
    if (slot_has_wanted_member(record.slot) || !record.schema->is_shared)
        read_fields(r, record);
    else if (!record.schema->is_empty)
        skip_shared_record(r, record.schema);
}

static const struct slot *if_wanted(const struct slot *slot)
{
    return slot && slot->wanted ? slot : NULL;
}

/* The loop over an array or map, with the key and item of `slots`, and then `body`. */
static void read_items(const struct reader *r, struct place collection, const struct slot *slots,
                       const char *body)
{
    struct emitter *e = r->e;
    const struct avro *key = collection.schema->key, *item = collection.schema->item;
    const char *left = c_local(e, "left");

    emit_open(e, "for (ks_i64 %s = 0;; %s--)", left, left);
    emit_step(e, KS_STAGE_READ, collection.path, "%s || ks_avro_block%s(%s, &%s)", left,
              item->is_empty && (!key || key->is_empty) ? "_of_empty" : "", r->in, left);
    emit_line(e, "if (!%s)", left);
    emit_line(e, "    break;");
    if (key)
        read_value(r, key, slots ? if_wanted(slots->key) : NULL,
                   format(r, "%s.key", collection.path));
    read_value(r, item, slots ? if_wanted(slots->item) : NULL, format(r, "%s[]", collection.path));
    emit_lines(e, body);
    emit_close(e);
}

static void set_members_null(const struct reader *r, const struct slot *slot)
{
    for (size_t i = 0; slot && i < slot->children.count; i++)
        emit_null_slots(r->e, slot->children.items[i], "KS_NULL");
}

/* A record, array or map. */
static void read_compound(const struct reader *r, struct place place)
{
    struct emitter *e = r->e;
    const char *local = local_of(place.slot);
    bool is_record = place.schema->kind == AVRO_KIND_RECORD;
    bool is_nullable = place.null != KS_NOT_NULL;
    bool keeps_bytes = local && (!is_record || place.slot->wants_bytes);

    if (is_nullable || keeps_bytes)
        call(r, place, "start", "");
    else if (local)
        emit_line(e, "%s.null = 0;", local);

    if (is_nullable)
        emit_open(e, "if (!%s.null)", target(r, place.slot));
    if (is_record)
        read_record(r, place);
    else
        read_items(r, place, NULL, "");
    if (keeps_bytes)
        emit_line(e, "ks_avro_end(%s, &%s);", r->in, local);
    if (is_nullable && slot_has_wanted_member(place.slot)) {
        emit_else(e, "else");
        set_members_null(r, place.slot);
    }
    if (is_nullable)
        emit_close(e);
}

static void read_place(const struct reader *r, struct place place)
{
    enum avro_kind kind = place.schema->kind;
    if (kind == AVRO_KIND_RECORD || kind == AVRO_KIND_ARRAY || kind == AVRO_KIND_MAP)
        read_compound(r, place);
    else if (kind != AVRO_KIND_NULL)
        read_scalar(r, place);
    else if (local_of(place.slot))
        emit_null_slots(r->e, place.slot, "KS_NULL");
}

static void read_index(const struct reader *r, const struct avro *schema, const char *into,
                       const char *path)
{
    emit_step(r->e, KS_STAGE_READ, path, "ks_avro_branch(%s, &%s, %zu, %d)", r->in, into,
              schema->branches.count, schema->null_index);
}

static void read_union(const struct reader *r, const struct avro *schema, const struct slot *slot,
                       const char *path)
{
    const char *choice = target(r, slot);
    int member = 0;

    set_members_null(r, slot);
    read_index(r, schema, choice, path);
    ks_each(branch, &schema->branches) {
        if ((*branch)->kind == AVRO_KIND_NULL)
            continue;
        if (member == 0)
            emit_open(r->e, "if (%s.i == 0)", choice);
        else
            emit_else(r->e, "else if (%s.i == %d)", choice, member);
        read_value(r, *branch, slot_wanted_member(slot, member++), path);
    }
    if (member > 0)
        emit_close(r->e);
}

static void read_value(const struct reader *r, const struct avro *schema, const struct slot *slot,
                       const char *path)
{
    struct place place = {avro_bare(schema), slot, path, avro_null_place(schema)};

    if (place.schema->kind == AVRO_KIND_UNION) {
        read_union(r, schema, slot, path);
        return;
    }
    if (place.null == KS_NOT_NULL && place.schema != schema)
        read_index(r, schema, r->unread, path);
    read_place(r, place);
}

static struct reader reader_named(struct emitter *e, const char *name)
{
    struct reader r = {.e = e, .depth = "1"};
    r.in = format(&r, "&%s", name);
    r.unread = format(&r, "%s.unread", name);
    return r;
}

static struct reader open_reader(struct emitter *e, const char *name, const char *bytes)
{
    emit_line(e, "struct ks_avro %s;", name);
    emit_line(e, "ks_avro_open(%s, rec, %s);", name, bytes);
    return reader_named(e, name);
}

void avro_emit_open(struct emitter *e, const char *bytes)
{
    open_reader(e, "in", bytes);
}

void avro_emit_field(struct emitter *e, const struct slot *root, size_t index)
{
    struct reader r = reader_named(e, "in");
    read_field(&r, (struct place){root->type->wire, root, root->path, KS_NOT_NULL}, index);
}

void avro_emit_close(struct emitter *e, const struct slot *root)
{
    emit_step(e, KS_STAGE_READ, root->path, "ks_avro_close(in)");
}

static void read_root(struct emitter *e, struct slot *root, const char *bytes)
{
    const struct avro *schema = root->type->wire;
    struct reader r = open_reader(e, "in", bytes);

    /* The bytes kept for a record start after the union around it, and have been checked. */
    if (strcmp(root->path, "$value") != 0 && strcmp(root->path, "$key") != 0) {
        read_value(&r, avro_bare(schema), root, root->path);
        return;
    }
    read_value(&r, schema, root, root->path);
    avro_emit_close(e, root);
}

static void each_item(struct emitter *e, struct slot *collection, const char *bytes,
                      const char *body)
{
    struct place place = {.schema = avro_bare(collection->type->wire), .path = collection->path};
    struct reader r = open_reader(e, c_local(e, "items"), bytes);
    read_items(&r, place, collection, body);
}

const struct decoder avro_decoder = {.read = read_root, .each = each_item};
