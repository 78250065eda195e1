/* The decoder of Protobuf. A message is one loop, with a case for each field that something reads;
 * the messages within it are only located there, and are read after it. */
#include "compiler/formats/protobuf/protobuf.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/emit/decoder.h"
#include "runtime/base/buffer.h"

/* A field that the code reads. */
struct reading {
    const struct proto_field *field;
    const struct slot *slot;
    const char *local;
    const char *choice; /* in a oneof: the local that has the number of the last member sent */
};

struct readings {
    struct reading *items;
    size_t count, capacity;
    struct ks_map by_address; /* of a field or of a oneof's name: its reading, or any of its */
};

static void read_message(struct emitter *e, const struct slot *slot, const char *bytes);

static int by_number(const void *a, const void *b)
{
    const struct proto_symbol *left = *(const struct proto_symbol *const *)a;
    const struct proto_symbol *right = *(const struct proto_symbol *const *)b;
    if (left->number != right->number)
        return left->number < right->number ? -1 : 1;
    return left < right ? -1 : 1;
}

/* Of the aliases of a number, the first is its name. */
static void declare_symbols(struct emitter *e, const struct proto_definition *enumeration,
                            const char *name)
{
    KS_LIST(const struct proto_symbol *) sorted = {0};
    ks_each(symbol, &enumeration->symbols)
        ks_push(&e->c->arena, &sorted, symbol);
    if (sorted.items)
        qsort((void *)sorted.items, sorted.count, sizeof(const struct proto_symbol *), by_number);

    ks_printf(&e->declarations, "static const struct ks_proto_symbol %s[] = {\n", name);
    ks_each(symbol, &sorted)
        if (symbol == sorted.items || symbol[-1]->number != (*symbol)->number)
            ks_printf(&e->declarations, "    {%s, %zu, %d},\n", c_string(e, (*symbol)->name),
                      strlen((*symbol)->name), (*symbol)->number);
    ks_puts(&e->declarations, "};\n");
}

/* The arguments of ks_proto_enum. */
static const char *symbol_table(struct emitter *e, const struct proto_definition *enumeration)
{
    bool is_new;
    const char *name = emit_helper(e, "symbols", enumeration, enumeration->name, &is_new);
    if (is_new)
        declare_symbols(e, enumeration, name);
    return ks_format(&e->c->arena, ", %s, sizeof %s / sizeof *%s", name, name, name);
}

/* A message needs a local for its bytes, even when only its members are read. */
static const char *local_for(struct emitter *e, const struct slot *slot)
{
    if (slot->local)
        return slot->local;
    const char *local = c_local(e, slot->path);
    emit_line(e, "struct ks_value %s;", local);
    return local;
}

static void add_reading(struct emitter *e, struct readings *readings, const struct slot *slot)
{
    if (!slot || !slot->wanted)
        return;
    struct ks_arena *arena = &e->c->arena;
    struct reading reading = {slot->type->wire, slot, local_for(e, slot), NULL};
    const char *oneof = reading.field->oneof;

    /* A oneof's members are declared together. */
    if (oneof && readings->count && readings->items[readings->count - 1].field->oneof == oneof) {
        reading.choice = readings->items[readings->count - 1].choice;
    } else if (oneof) {
        reading.choice = c_local(e, oneof);
        emit_line(e, "int %s = 0;", reading.choice);
    }
    const struct reading *kept = ks_push(arena, readings, reading);
    ks_map_put(&readings->by_address, arena, (const void *)&reading.field, sizeof(void *), kept);
    if (oneof)
        ks_map_put(&readings->by_address, arena, (const void *)&oneof, sizeof oneof, kept);
}

static const struct reading *reading_of(const struct readings *readings, const void *address)
{
    return ks_map_get(&readings->by_address, (const void *)&address, sizeof address);
}

static void set_absent(struct emitter *e, const struct reading *r)
{
    const struct proto_field *field = r->field;
    const struct ks_value *value = &field->absent;
    enum type_kind kind = r->slot->type->kind;

    if (field->presence == PROTO_REPEATED)
        emit_line(e, "KS_DEFAULT_BYTES(%s, \"\", 0);", r->local);
    else if (value->null || field->message)
        emit_line(e, "%s.null = KS_ABSENT;", r->local);
    else if (kind == TYPE_STRING || kind == TYPE_BYTES || kind == TYPE_DECIMAL)
        emit_line(e, "KS_DEFAULT_BYTES(%s, %s, %zu);", r->local, c_bytes(e, value->p, value->size),
                  value->size);
    else
        emit_line(e, "KS_DEFAULT_BITS(%s, %#" PRIx64 ");", r->local, (uint64_t)value->i);
}

/* Takes the field that `in` is at. */
static void take_value(struct emitter *e, const struct reading *r, const char *in)
{
    const struct proto_field *field = r->field;
    emit_step(e, KS_STAGE_READ, r->slot->path, "ks_proto_%s(rec, &%s, &%s%s)",
              field->scalar ? field->scalar->name : "message", in, r->local,
              field->enumeration ? symbol_table(e, field->enumeration) : "");
}

/* A member of a oneof that another has followed is gone. */
static void forget_unless_chosen(struct emitter *e, const struct reading *r)
{
    emit_line(e, "if (%s != %d)", r->choice, r->field->number);
    emit_line(e, "    %s.null = KS_ABSENT;", r->local);
}

/* A field has a case if it is read, or if it displaces one that is. */
static void emit_case(struct emitter *e, const struct proto_field *field,
                      const struct readings *readings, const char *in)
{
    const struct reading *own = reading_of(readings, field);
    const struct reading *rival = reading_of(readings, field->oneof);
    const char *choice = rival ? rival->choice : NULL;
    if (!own && !choice)
        return;

    emit_open(e, "case %d:", field->number);
    if (own && choice && field->message)
        forget_unless_chosen(e, own);
    if (choice)
        emit_line(e, "%s = %d;", choice, field->number);
    if (own && field->presence == PROTO_REPEATED)
        emit_line(e, "ks_proto_repeated(&%s, &%s);", in, own->local);
    else if (own)
        take_value(e, own, in);
    emit_line(e, "break;");
    emit_close(e);
}

static void finish_field(struct emitter *e, const struct reading *r)
{
    const struct proto_field *field = r->field;
    if (r->choice)
        forget_unless_chosen(e, r);
    if (field->presence == PROTO_REQUIRED)
        emit_step(e, KS_STAGE_READ, r->slot->path, "ks_proto_required(rec, &%s)", r->local);
    if (!field->message || field->presence == PROTO_REPEATED)
        return;

    if (!field->absent.null) {
        emit_line(e, "if (%s.null)", r->local);
        emit_line(e, "    KS_DEFAULT_BYTES(%s, \"\", 0);", r->local);
    }
    if (!slot_has_wanted_member(r->slot))
        return;
    if (!r->slot->type->nullable) {
        read_message(e, r->slot, r->local);
        return;
    }
    emit_open(e, "if (!%s.null)", r->local);
    read_message(e, r->slot, r->local);
    emit_else(e, "else");
    ks_each(child, &r->slot->children)
        emit_null_slots(e, *child, "KS_ABSENT");
    emit_close(e);
}

static const char *open_reader(struct emitter *e, const char *hint, const char *bytes)
{
    const char *in = c_local(e, hint);
    emit_line(e, "struct ks_proto %s;", in);
    emit_line(e, "ks_proto_open(&%s, &%s);", in, bytes);
    return in;
}

static void read_fields(struct emitter *e, const struct proto_definition *message,
                        const struct readings *readings, const char *bytes, const char *path)
{
    ks_each(reading, readings)
        set_absent(e, reading);
    const char *in = open_reader(e, "field", bytes);

    emit_open(e, "while (ks_proto_next(&%s))", in);
    emit_open(e, "switch (%s.number)", in);
    ks_each(field, &message->fields)
        emit_case(e, *field, readings, in);
    emit_close(e);
    emit_close(e);
    emit_step(e, KS_STAGE_READ, path, "ks_proto_close(rec, &%s)", in);
    ks_each(reading, readings)
        finish_field(e, reading);
}

static void read_message(struct emitter *e, const struct slot *slot, const char *bytes)
{
    const struct proto_field *field = slot->type->wire;
    struct readings readings = {0};
    for (size_t i = 0; i < field->message->fields.count; i++)
        add_reading(e, &readings, slot_wanted_member(slot, (int)i));
    read_fields(e, field->message, &readings, bytes, slot->path);
}

static void read_root(struct emitter *e, struct slot *root, const char *bytes)
{
    if (root->local)
        emit_line(e, "%s = %s;", root->local, bytes);
    read_message(e, root, bytes);
}

static void read_entry(struct emitter *e, const struct slot *map, const char *in)
{
    const struct proto_field *field = map->type->wire;
    struct reading entry = {field, map, c_local(e, "entry"), NULL};
    struct readings readings = {0};

    emit_line(e, "struct ks_value %s;", entry.local);
    emit_line(e, "%s.null = KS_NULL;", entry.local);
    take_value(e, &entry, in);
    add_reading(e, &readings, map->key);
    add_reading(e, &readings, map->item);
    read_fields(e, field->message, &readings, entry.local, map->path);
}

static void read_item(struct emitter *e, const struct slot *item, const char *in)
{
    struct reading reading = {item->type->wire, item, local_for(e, item), NULL};
    if (!reading.field->scalar)
        emit_line(e, "%s.null = KS_NULL;", reading.local);
    take_value(e, &reading, in);
    if (slot_has_wanted_member(item))
        read_message(e, item, reading.local);
}

static void each_item(struct emitter *e, struct slot *collection, const char *bytes,
                      const char *body)
{
    static const char *const wires[] = {
        [KS_WIRE_VARINT] = "KS_WIRE_VARINT",
        [KS_WIRE_FIXED64] = "KS_WIRE_FIXED64",
        [KS_WIRE_SIZED] = "KS_WIRE_SIZED",
        [KS_WIRE_FIXED32] = "KS_WIRE_FIXED32",
    };
    const struct proto_field *field = collection->type->wire;
    const char *in = open_reader(e, "items", bytes);

    emit_open(e, "while (ks_proto_next_item(&%s, %d, %s))", in, field->number,
              wires[field->scalar ? field->scalar->wire : KS_WIRE_SIZED]);
    if (collection->type->kind == TYPE_MAP)
        read_entry(e, collection, in);
    else if (collection->item && collection->item->wanted)
        read_item(e, collection->item, in);
    emit_lines(e, body);
    emit_close(e);
    emit_step(e, KS_STAGE_READ, collection->path, "ks_proto_close(rec, &%s)", in);
}

const struct decoder protobuf_decoder = {.read = read_root, .each = each_item};
