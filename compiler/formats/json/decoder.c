/* Reads JSON by describing the wanted slots in constant tables. The runtime's loop does the rest,
 * so the code is as fast under libtcc as under cc. */
#include "compiler/emit/decoder.h"

#include <string.h>

#include "compiler/formats/json/json.h"
#include "runtime/abi/json_read.h"
#include "runtime/base/buffer.h"
#include "runtime/formats/json_name.h"

enum {
    LIST_WIDTH = 80
};

struct place {
    const struct slot *slot;
    const char *members; /* the rest of its initialiser, when members of it are read */
};

struct table {
    struct emitter *e;
    KS_LIST(struct place) places;
};

/* A json value may be anything, null included. */
static bool is_required(const struct slot *slot)
{
    return !slot->type->nullable && slot->type->kind != TYPE_JSON;
}

static const char *reading_of(struct emitter *e, const struct type *type)
{
    static const char *const readings[] = {
        [TYPE_BOOLEAN] = "BOOLEAN",
        [TYPE_INT8] = "INTEGER, .precision = 8",
        [TYPE_INT16] = "INTEGER, .precision = 16",
        [TYPE_INT32] = "INTEGER, .precision = 32",
        [TYPE_INT64] = "INTEGER, .precision = 64",
        [TYPE_FLOAT32] = "FLOAT, .precision = 32",
        [TYPE_FLOAT64] = "FLOAT, .precision = 64",
        [TYPE_DECIMAL] = "DECIMAL",
        [TYPE_STRING] = "STRING",
        [TYPE_BYTES] = "BYTES",
        [TYPE_DATE] = "DATE",
        [TYPE_TIME] = "TIME",
        [TYPE_TIMESTAMP] = "TIMESTAMP",
        [TYPE_UUID] = "UUID",
        [TYPE_JSON] = "JSON",
        [TYPE_ARRAY] = "ARRAY",
        [TYPE_MAP] = "MAP",
        [TYPE_STRUCT] = "STRUCT",
    };
    if (type->kind == TYPE_MAP) {
        const struct type *key = type->key->stored ? type->key->stored : type->key;
        return key->kind == TYPE_STRING ? "MAP" : "PAIRS";
    }
    if (connect_is_decimal(type))
        return ks_format(&e->c->arena, "CONNECT_DECIMAL, .scale = %d", type->scale);
    if (type->kind == TYPE_DECIMAL && type->precision)
        return ks_format(&e->c->arena, "DECIMAL, .precision = %d, .scale = %d", type->precision,
                         type->scale);
    return readings[type->kind];
}

/* `head = {items};` over as many lines as that takes. */
static const char *array_text(struct ks_arena *arena, const char *head,
                              const struct ks_strings *items)
{
    const char *all = ks_join(arena, items, ", ");
    if (strlen(head) + strlen(all) <= LIST_WIDTH)
        return ks_format(arena, "%s = {%s};\n", head, all);

    struct ks_buffer text = {0};
    ks_printf(&text, "%s = {\n", head);
    for (size_t i = 0; i < items->count;) {
        struct ks_strings line = {.items = &items->items[i]};
        for (size_t width = 0; i < items->count && width < LIST_WIDTH; i++, line.count++)
            width += strlen(items->items[i]) + strlen(", ");
        ks_printf(&text, "    %s,\n", ks_join(arena, &line, ", "));
    }
    ks_puts(&text, "};\n");
    return ks_buffer_finish(&text, arena);
}

static const char *hint(struct emitter *e, const struct slot *slot, const char *role)
{
    bool is_item = slot->parent && slot->parent->item == slot;
    return ks_format(&e->c->arena, "%s%s %s", slot->path, is_item ? " item" : "", role);
}

/* Emits the hash table of the places from `first` on, which are the members of `object`. It is
 * three quarters empty, so that a member that is not read is soon known not to be there. */
static const char *emit_members(struct table *t, const struct slot *object, size_t first)
{
    struct ks_arena *arena = &t->e->c->arena;
    size_t size = 4;
    while (size < 4 * (t->places.count - first))
        size *= 2;

    size_t *buckets = ks_new_array(arena, size_t, size);
    uint64_t filter = 0;
    int required_count = 0;
    for (size_t number = first; number < t->places.count; number++) {
        const struct slot *member = t->places.items[number].slot;
        const ks_u8 *text = (const ks_u8 *)member->name, *end = text + strlen(member->name);
        size_t bucket = ks_json_name_hash(ks_json_name(text, (size_t)(end - text), end));
        while (buckets[bucket % size])
            bucket++;
        buckets[bucket % size] = number;
        filter |= ks_json_name_bit(text, (size_t)(end - text));
        required_count += is_required(member);
    }

    struct ks_strings numbers = {0};
    for (size_t i = 0; i < size; i++)
        ks_push(arena, &numbers, ks_format(arena, "%zu", buckets[i]));
    const char *name = c_global(t->e, hint(t->e, object, "buckets"));
    ks_puts(&t->e->declarations,
            array_text(arena, ks_format(arena, "static const int %s[]", name), &numbers));
    return ks_format(
        arena,
        ".first = %zu, .count = %zu, .required_count = %d,\n     .buckets = %s, .mask = "
        "%zu, .filter = %#lx",
        first, t->places.count - first, required_count, name, size - 1, filter);
}

/* Numbers the wanted slots level by level, so that each object's members are neighbours. */
static void gather(struct table *t, const struct slot *root)
{
    struct ks_arena *arena = &t->e->c->arena;
    ks_push(arena, &t->places, {root, NULL});
    for (size_t i = 0; i < t->places.count; i++) {
        const struct slot *object = t->places.items[i].slot;
        size_t first = t->places.count;
        ks_each(child, &object->children)
            if ((*child)->wanted)
                ks_push(arena, &t->places, {*child, NULL});
        if (t->places.count > first)
            t->places.items[i].members = emit_members(t, object, first);
    }
}

static bool needs_escapes(const char *name)
{
    for (; *name; name++)
        if ((ks_u8)*name < ' ' || *name == '"' || *name == '\\')
            return true;
    return false;
}

static void emit_place(struct emitter *e, const struct place *place, bool is_member)
{
    const struct slot *slot = place->slot;
    const char *name = "";
    if (is_member)
        name = ks_format(&e->c->arena, ", KS_JSON_NAME(%s)%s", c_string(e, slot->name),
                         needs_escapes(slot->name) ? ", .needs_escapes = 1" : "");
    ks_printf(&e->declarations, "    {%s, KS_JSON_AS_%s%s%s%s,\n", c_string(e, slot->path),
              reading_of(e, slot->type), is_required(slot) ? ", .required = 1" : "", name,
              place->members ? "" : "}");
    if (place->members)
        ks_printf(&e->declarations, "     %s},\n", place->members);
}

/* The runtime fills every place, so an object that is only passed through needs a value too. */
static const char *emit_values(const struct table *t)
{
    struct ks_arena *arena = &t->e->c->arena;
    struct ks_strings addresses = {0};
    ks_each(place, &t->places) {
        const char *local = place->slot->local;
        if (!local) {
            local = c_local(t->e, place->slot->path);
            emit_line(t->e, "struct ks_value %s;", local);
        }
        ks_push(arena, &addresses, ks_format(arena, "&%s", local));
    }
    const char *name = c_local(t->e, hint(t->e, t->places.items[0].slot, "values"));
    emit_lines(
        t->e, array_text(arena, ks_format(arena, "struct ks_value *const %s[]", name), &addresses));
    return name;
}

/* Returns the two arguments that stand for the table and its values. */
static const char *emit_table(struct emitter *e, const struct slot *root, const char *origin)
{
    struct table t = {.e = e};
    gather(&t, root);

    const char *places = c_global(e, hint(e, root, "places"));
    const char *table = c_global(e, hint(e, root, "table"));
    ks_printf(&e->declarations, "static const struct ks_json_place %s[] = {\n", places);
    ks_each(place, &t.places)
        emit_place(e, place, place != t.places.items);
    ks_printf(&e->declarations,
              "};\nstatic const struct ks_json_table %s = {%s, %zu, KS_JSON_%s};\n\n", table,
              places, t.places.count, origin);
    return ks_format(&e->c->arena, "&%s, %s", table, emit_values(&t));
}

static void emit_reading(struct emitter *e, const struct slot *root, const char *bytes,
                         const char *origin)
{
    const char *table = emit_table(e, root, origin);
    emit_step(e, KS_STAGE_READ, root->path, "ks_json_read(rec, &%s, %s)", bytes, table);
}

static void read_framed(struct emitter *e, struct slot *root, const char *bytes)
{
    emit_reading(e, root, bytes, "FRAMED");
}

static void read_bare(struct emitter *e, struct slot *root, const char *bytes)
{
    if (root->is_batch) {
        const char *array = c_local(e, "batch");
        emit_line(e, "struct ks_value %s;", array);
        emit_step(e, KS_STAGE_READ, root->path, "ks_json_batch(rec, &%s, &%s)", array, bytes);
        bytes = array;
    }
    emit_reading(e, root, bytes,
                 strcmp(root->path, "$value") == 0 ? "BARE_VALUE"
                 : strcmp(root->path, "$key") == 0 ? "BARE_KEY"
                                                   : "FRAMED");
}

static const char *emit_part_table(struct emitter *e, const struct slot *part)
{
    return part && part->wanted ? emit_table(e, part, "FRAMED") : "0, 0";
}

static void each(struct emitter *e, struct slot *collection, const char *bytes, const char *body)
{
    const char *key = emit_part_table(e, collection->key);
    const char *item = emit_part_table(e, collection->item);
    const char *cursor = c_local(e, hint(e, collection, "in"));

    emit_line(e, "struct ks_cursor %s = {%s.p, %s.p + %s.size};", cursor, bytes, bytes, bytes);
    emit_open(e, "while (ks_json_more(&%s))", cursor);
    if (collection->type->kind == TYPE_MAP)
        emit_step(e, KS_STAGE_READ, collection->path, "ks_json_read_entry(rec, &%s, %s, %s)",
                  cursor, key, item);
    else
        emit_step(e, KS_STAGE_READ, collection->path, "ks_json_read_item(rec, &%s, %s)", cursor,
                  item);
    emit_lines(e, body);
    emit_close(e);
}

const struct decoder json_bare_decoder = {read_bare, each};
const struct decoder json_framed_decoder = {read_framed, each};
