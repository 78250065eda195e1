/* Each connector has its own way to say where a change is in the source's log:
 *
 * - PostgreSQL's id of a transaction is `xid:lsn`, with the LSN of the record at hand, so only an
 *   END gives that of the commit. An event's `source.sequence` starts with the LSN of the commit
 *   before. Its own commit is past both of those, and the next transaction's events are not below.
 * - MySQL's and MariaDB's id is the same throughout, and rises with each commit: a GTID, which is
 *   `uuid:n` or `domain-server-n`, or else `file=name.n,pos=n`. */
#include "runtime/changes/change.h"

#include <string.h>
#include <sys/param.h>

#include "runtime/base/try.h"
#include "runtime/changes/pick.h"

enum slot {
    OP,
    SERVER,
    MILLIS,
    SNAPSHOT,
    DATABASE,
    SCHEMA,
    TABLE,
    SEQUENCE,
    LSN,
    XID,
    GTID,
    LOG_FILE,
    POSITION,
    ROW,
    THREAD,
    ID,
    NUMBER,
    TABLE_NUMBER,
    STATUS,
    SLOTS,
};

static const struct ks_pick source_picks[] = {
    {KS_PICK("name", TEXT), SERVER},
    {KS_PICK("ts_ms", INTEGER), MILLIS},
    {KS_PICK("snapshot", TEXT), SNAPSHOT},
    {KS_PICK("db", TEXT), DATABASE},
    {KS_PICK("schema", TEXT), SCHEMA},
    {KS_PICK("table", TEXT), TABLE},
    {KS_PICK("sequence", TEXT), SEQUENCE},
    {KS_PICK("lsn", INTEGER), LSN},
    {KS_PICK("txId", INTEGER), XID},
    {KS_PICK("gtid", TEXT), GTID},
    {KS_PICK("file", TEXT), LOG_FILE},
    {KS_PICK("pos", INTEGER), POSITION},
    {KS_PICK("row", INTEGER), ROW},
    {KS_PICK("thread", INTEGER), THREAD},
    {0},
};

static const struct ks_pick transaction_picks[] = {
    {KS_PICK("id", TEXT), ID},
    {KS_PICK("total_order", INTEGER), NUMBER},
    {KS_PICK("data_collection_order", INTEGER), TABLE_NUMBER},
    {0},
};

static const struct ks_pick event_picks[] = {
    {KS_PICK("op", TEXT), OP},
    {KS_PICK("source", STRUCT), .members = source_picks},
    {KS_PICK("transaction", STRUCT), .members = transaction_picks},
    {0},
};

static const struct ks_pick count_picks[] = {
    {KS_PICK("data_collection", TEXT), TABLE},
    {KS_PICK("event_count", INTEGER), TABLE_NUMBER},
    {0},
};

static const struct ks_pick boundary_picks[] = {
    {KS_PICK("status", TEXT), STATUS},
    {KS_PICK("id", TEXT), ID},
    {KS_PICK("ts_ms", INTEGER), MILLIS},
    {KS_PICK("data_collections", LIST), .members = count_picks},
    {0},
};

enum {
    POSITION_BITS = 40, /* in a binlog file */
    ROW_BITS = 24,      /* in one of its events */
};

struct fields {
    struct ks_picked picked; /* first, for its callback */
    struct ks_value of[SLOTS];
    struct ks_arena *arena;
    KS_LIST(struct ks_table_count) counts;
};

static const uint64_t hash_start = 0xcbf29ce484222325;

/* FNV-1a, which can be fed in pieces. Its results are stored, so it must never change. */
static uint64_t hash_more(uint64_t hash, const void *bytes, size_t size)
{
    for (const ks_u8 *at = bytes; size--; at++)
        hash = (hash ^ *at) * 0x100000001b3;
    return hash;
}

static uint64_t hash_of(const struct ks_value *text)
{
    return hash_more(hash_start, text->p, ks_part_size(text));
}

static uint32_t log_named(const ks_u8 *start, const ks_u8 *end)
{
    return (uint32_t)hash_more(hash_start, start, (size_t)(end - start)) | 1;
}

static bool is_text(const struct ks_value *value, const char *text)
{
    return !value->null && value->size == strlen(text) && !memcmp(value->p, text, value->size);
}

static uint64_t or_zero(const struct ks_value *number)
{
    return number->null ? 0 : (uint64_t)number->i;
}

static bool is_digit(ks_u8 byte)
{
    return byte >= '0' && byte <= '9';
}

/* Reads the digits that end at `end`, and returns where they start. */
static const ks_u8 *number_before(const ks_u8 *start, const ks_u8 *end, uint64_t *number)
{
    *number = 0;
    for (uint64_t unit = 1; end > start && is_digit(end[-1]); unit *= 10)
        *number += unit * (uint64_t)(*--end - '0');
    return end;
}

static void place_in_file(struct ks_change *change, const ks_u8 *name, const ks_u8 *end,
                          uint64_t position)
{
    uint64_t file;
    change->at.log = log_named(name, number_before(name, end, &file));
    change->at.order = file << POSITION_BITS | position;
}

/* Leaves the log 0 for an id of any other connector. */
static void place_by_id(struct ks_change *change, const struct ks_value *id)
{
    static const char file[] = "file=", pos[] = ",pos=";
    const ks_u8 *start = id->p, *end = id->p + id->size;
    uint64_t last, first;
    const ks_u8 *digits = number_before(start, end, &last);
    if (digits == end || digits - start < 2)
        return;
    change->at.order = last;
    change->transaction = hash_of(id);
    change->is_binlog = true;
    const ks_u8 *dash = memchr(start, '-', id->size);
    if (digits[-1] == ':' && number_before(start, digits - 1, &first) == start) {
        change->at.log = 1;
        change->transaction = first;
        change->is_binlog = false;
    } else if (digits[-1] == '=' && (size_t)(digits - start) > strlen(file) + strlen(pos)) {
        place_in_file(change, start + strlen(file), digits - strlen(pos), last);
    } else if (dash) {
        change->at.log = log_named(start, digits[-1] == ':' ? digits : dash);
    }
}

/* Of ["123","456"] or [null,"456"], whose quotes may be escaped. */
static uint64_t previous_commit(const struct ks_value *sequence)
{
    uint64_t lsn = 0;
    for (size_t i = 0; i < ks_part_size(sequence) && sequence->p[i] != ','; i++)
        if (is_digit(sequence->p[i]))
            lsn = 10 * lsn + (uint64_t)(sequence->p[i] - '0');
    return lsn;
}

static void place_in_wal(struct ks_change *change, const struct ks_value *of, bool by_transactions)
{
    const struct ks_value *server = &of[SERVER];
    if (!of[ID].null)
        place_by_id(change, &of[ID]);
    else
        change->transaction = or_zero(&of[XID]);
    change->at.log =
        by_transactions || server->null ? 1 : log_named(server->p, server->p + server->size);
    change->at.place = (uint64_t)of[LSN].i;
    change->at.order = MAX(previous_commit(&of[SEQUENCE]), change->at.place) + 1;
}

static void place_in_binlog(struct ks_change *change, const struct ks_value *of,
                            bool by_transactions)
{
    const struct ks_value *id = of[ID].null ? &of[GTID] : &of[ID], *file = &of[LOG_FILE];
    if (by_transactions && !id->null) {
        place_by_id(change, id);
    } else {
        place_in_file(change, file->p, file->p + file->size, (uint64_t)of[POSITION].i);
        change->transaction =
            id->null ? or_zero(&of[THREAD]) << 44 ^ or_zero(&of[MILLIS]) : hash_of(id);
    }
    if (!by_transactions)
        change->at.log ^= change->server << 1;
    change->is_binlog = true;
    change->at.place = (uint64_t)of[POSITION].i << ROW_BITS | or_zero(&of[ROW]);
}

/* All rows of one snapshot have the position from which the connector will follow the log. */
static void read_snapshot_row(struct ks_change *change, const struct ks_value *of)
{
    change->kind = KS_CHANGE_SNAPSHOT;
    change->is_incremental = is_text(&of[SNAPSHOT], "incremental");
    if (change->is_incremental || of[SNAPSHOT].null || is_text(&of[SNAPSHOT], "false"))
        return;
    change->starts_snapshot = is_text(&of[SNAPSHOT], "first");
    change->starts_table =
        change->starts_snapshot || is_text(&of[SNAPSHOT], "first_in_data_collection");
    change->ends_snapshot = is_text(&of[SNAPSHOT], "last");

    uint64_t place = hash_of(&of[LOG_FILE]) + or_zero(&of[POSITION]) + or_zero(&of[LSN]);
    place = (place + (or_zero(&of[XID]) << 32)) * 0x9e3779b97f4a7c15;
    change->snapshot = (uint32_t)(place >> 32) ? (uint32_t)(place >> 32) : 1;
    change->table = change->server;
    for (int slot = DATABASE; slot <= TABLE; slot++)
        change->table = hash_more(change->table + 1, of[slot].p, ks_part_size(&of[slot]));
}

static void read_event(struct ks_change *change, const struct ks_value *of, bool by_transactions)
{
    change->kind = KS_CHANGE_OTHER;
    change->server = (uint32_t)hash_of(&of[SERVER]);
    if (is_text(&of[OP], "m"))
        return;
    change->kind = KS_CHANGE_UNPLACED;
    change->is_delete = is_text(&of[OP], "d");
    change->is_truncate = is_text(&of[OP], "t");
    change->at.millis = (int64_t)or_zero(&of[MILLIS]);
    if (is_text(&of[OP], "r")) {
        read_snapshot_row(change, of);
        return;
    }
    /* An LSN alone is no order: a transaction that began earlier may commit later. */
    if (!of[LSN].null && !of[SEQUENCE].null)
        place_in_wal(change, of, by_transactions);
    else if (!of[LOG_FILE].null && !of[POSITION].null)
        place_in_binlog(change, of, by_transactions);
    if (of[OP].null || !change->at.log)
        return;

    change->kind = KS_CHANGE_EVENT;
    if (!by_transactions || of[ID].null || (change->is_binlog && change->is_truncate))
        return;
    uint64_t qualifier = hash_of(change->is_binlog ? &of[DATABASE] : &of[SCHEMA]);
    change->table = hash_more(hash_more(qualifier, ".", 1), of[TABLE].p, ks_part_size(&of[TABLE]));
    change->table_number = (uint32_t)or_zero(&of[TABLE_NUMBER]);
    change->at.number = (uint32_t)or_zero(&of[NUMBER]);
}

static void add_count(struct ks_picked *picked)
{
    struct fields *fields = (struct fields *)picked;
    const struct ks_value *name = &fields->of[TABLE];
    if (!name->null)
        ks_push(fields->arena, &fields->counts,
                {ks_strndup(fields->arena, name->p, name->size), hash_of(name),
                 (uint32_t)or_zero(&fields->of[TABLE_NUMBER])});
}

static const void *layout_of(struct ks_change_reader *reader, const struct ks_change_format *format,
                             const struct ks_schema *schema, const struct ks_pick *picks)
{
    if (schema == reader->last_schema)
        return reader->last_layout;
    const void *layout = ks_map_find(&reader->layouts, schema->fingerprint);
    if (!layout && format->encoding == KS_CHANGES_IN_AVRO)
        layout = ks_avro_layout(&reader->arena, schema, picks);
    else if (!layout)
        layout = ks_proto_layout(&reader->arena, schema, picks);
    ks_map_set(&reader->layouts, &reader->arena, schema->fingerprint, layout);
    reader->last_schema = schema;
    return reader->last_layout = layout;
}

/* Sets the kind to KS_CHANGE_NONE if the fields have been picked. */
static enum ks_status pick(struct ks_change_reader *reader, const struct ks_change_format *format,
                           const struct ks_message *message, const struct ks_pick *picks,
                           struct fields *fields, struct ks_change *out, struct ks_error *error)
{
    struct ks_frame frame = {.body = message->value};
    *out = (struct ks_change){.kind = KS_CHANGE_OTHER};
    reader->schemas.topic = reader->topic;
    reader->schemas.arena = &reader->arena;
    ks_framing_use_cache(reader->framing, &reader->schemas);
    enum ks_status status =
        frame.body.null ? KS_OK : ks_unframe(reader->framing, message, &frame, error);
    if (status != KS_OK)
        return status == KS_REFUSED ? KS_OK : status;
    if (frame.body.null) {
        out->kind = KS_CHANGE_TOMBSTONE;
        return KS_OK;
    }

    fields->picked = (struct ks_picked){fields->of, add_count};
    for (size_t i = 0; i < SLOTS; i++)
        fields->of[i] = (struct ks_value){.null = KS_NULL};
    bool is_whole;
    if (format->encoding == KS_CHANGES_IN_JSON) {
        is_whole = ks_pick_json(picks, &frame.body, &fields->picked);
    } else {
        const struct ks_schema *schema = frame.schema ? frame.schema : format->file;
        const void *layout = schema ? layout_of(reader, format, schema, picks) : NULL;
        is_whole = layout && (format->encoding == KS_CHANGES_IN_AVRO
                                  ? ks_pick_avro(layout, &frame.body, &fields->picked)
                                  : ks_pick_protobuf(layout, &frame.body, &fields->picked));
    }
    if (is_whole)
        out->kind = KS_CHANGE_NONE;
    return KS_OK;
}

enum ks_status ks_read_change(struct ks_change_reader *reader,
                              const struct ks_change_format *format,
                              const struct ks_message *message, struct ks_change *out,
                              struct ks_error *error)
{
    struct fields fields;
    KS_TRY(pick(reader, format, message, event_picks, &fields, out, error));
    if (out->kind == KS_CHANGE_NONE)
        read_event(out, fields.of, format->by_transactions);
    out->is_keyless = out->kind == KS_CHANGE_EVENT && message->key.null && !out->is_truncate &&
                      !format->by_transactions;
    return KS_OK;
}

enum ks_status ks_read_boundary(struct ks_change_reader *reader,
                                const struct ks_change_format *format,
                                const struct ks_message *message, struct ks_arena *arena,
                                struct ks_change *out, struct ks_error *error)
{
    struct fields fields = {.arena = arena};
    const struct ks_value *of = fields.of;
    KS_TRY(pick(reader, format, message, boundary_picks, &fields, out, error));
    if (out->kind != KS_CHANGE_NONE || is_text(&of[STATUS], "BEGIN"))
        return KS_OK;
    if (!is_text(&of[STATUS], "END") || of[ID].null) {
        out->kind = KS_CHANGE_OTHER;
        return KS_OK;
    }
    place_by_id(out, &of[ID]);
    out->kind = out->at.log ? KS_CHANGE_END : KS_CHANGE_UNPLACED;
    out->id = ks_strndup(arena, of[ID].p, of[ID].size);
    out->at.number = UINT32_MAX;
    out->at.place = out->transaction;
    out->at.millis = (int64_t)or_zero(&of[MILLIS]);
    out->tables = fields.counts.items;
    out->table_count = (uint32_t)fields.counts.count;
    return KS_OK;
}

void ks_change_reader_close(struct ks_change_reader *reader)
{
    ks_schema_cache_clear(&reader->schemas);
    ks_arena_free(&reader->arena);
}
