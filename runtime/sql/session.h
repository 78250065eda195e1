/* A SQL sink: one connection, and the operation that is under way on it.
 *
 * An operation runs from ks_sql_start to ks_sql_end. Its first failure sticks and makes every later
 * call do nothing, so callers read straight through and look at the status once. */
#pragma once

#include "runtime/sql/dialect.h"
#include "runtime/sql/watch.h"

struct ks_sink {
    const struct ks_sql_dialect *dialect;
    const struct ks_sql_driver *driver;
    struct ks_sql_link *link; /* each driver has its own definition */
    const struct ks_setting *settings;
    const char *group;
    bool only_reads; /* see snapshot.c */

    /* Of the connection. The driver sets the name, and says when it has lost it. */
    char name[512]; /* for messages */
    bool is_connected;
    int64_t session_id; /* the server's name for it, if the driver has `explain_wait` */
    int64_t round_trip; /* the shortest so far, in milliseconds rounded up; 0 if not measured */
    struct ks_arena names;
    const char *own_schema;    /* of kspec's own tables; NULL for the connection's */
    const char *letters_table; /* errors.table, or NULL */
    bool has_offsets, has_letters;
    bool is_open; /* the last batch has left its transaction so: see transaction.h */

    /* Of the operation. */
    struct ks_arena arena;
    enum ks_status status;
    struct ks_error *error;
    int patience;   /* seconds that a statement may take; 0 for any */
    bool is_undone; /* set by the driver: a refusal took the whole transaction with it */
    int next_field;
    bool is_loading;
    struct ks_sql_watch watch;

    bool discreet;       /* as struct ks_batch has it */
    bool defers;         /* likewise */
    int64_t last_letter; /* the id that the standard store gave it */

    /* How often records have been refused lately, in rows: since the last, and on average. */
    size_t clean_rows, refusal_gap;
    size_t rows_to_screen; /* unless a key refuses one of them */

    struct ks_sql_turns turns;
};

void ks_sql_start(struct ks_sink *sink, struct ks_error *error);

/* Commits, or after a failure rolls back, and returns the operation's status. */
enum ks_status ks_sql_end(struct ks_sink *sink);

void ks_sql_fail(struct ks_sink *sink, enum ks_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Gives a failure another class, and appends `more` to its text. */
void ks_sql_amend(struct ks_sink *sink, enum ks_status status, const char *more);

/* Has every answer checked, and returns whether all is well. */
bool ks_sql_wait(struct ks_sink *sink);

/* Moves to the last query's next row. Each of the other calls then takes that row's next field. */
bool ks_sql_fetch(struct ks_sink *sink);
struct ks_value ks_sql_next_bytes(struct ks_sink *sink, struct ks_arena *arena);
const char *ks_sql_next_text(struct ks_sink *sink, struct ks_arena *arena); /* NULL for NULL */
struct ks_value ks_sql_next_number(struct ks_sink *sink);
bool ks_sql_next_flag(struct ks_sink *sink); /* t or 1 */

/* Defines a target's struct ks_sink_kind. The further arguments are members that only it knows. */
#define KS_SQL_SINK(symbol, dialect, driver, longest_name, ...)                                 \
    static struct ks_sink *symbol##_open(const struct ks_setting *settings, const char *group)  \
    {                                                                                           \
        return ks_sql_open((dialect), (driver), settings, group);                               \
    }                                                                                           \
    static struct ks_cursor symbol##_row_key(const struct ks_write *write, const ks_u8 *bytes)  \
    {                                                                                           \
        return ks_sql_row_key((dialect), write, bytes);                                         \
    }                                                                                           \
    static struct ks_cursor symbol##_row_cell(const ks_u8 *bytes, int cell)                     \
    {                                                                                           \
        return ks_sql_row_cell((dialect), bytes, cell);                                         \
    }                                                                                           \
    static const struct ks_table_ops symbol##_tables = {(longest_name),      ks_sql_describe,   \
                                                        ks_sql_describe_all, ks_sql_has_schema, \
                                                        ks_sql_create,       ks_sql_evolve};    \
    const struct ks_sink_kind symbol = {.capabilities = KS_SQL_CAPABILITIES,                    \
                                        .open = symbol##_open,                                  \
                                        .close = ks_sql_close,                                  \
                                        .connect = ks_sql_connect,                              \
                                        .ping = ks_sql_ping,                                    \
                                        .write = ks_sql_write,                                  \
                                        .can_load = ks_sql_can_load,                            \
                                        .load = ks_sql_load,                                    \
                                        .dead_letters = ks_sql_read_letters,                    \
                                        .row_key = symbol##_row_key,                            \
                                        .row_cell = symbol##_row_cell,                          \
                                        .offsets = &ks_sql_offset_ops,                          \
                                        .snapshots = &ks_sql_snapshot_ops,                      \
                                        .tables = &symbol##_tables,                             \
                                        __VA_ARGS__}

struct ks_sink *ks_sql_open(const struct ks_sql_dialect *dialect,
                            const struct ks_sql_driver *driver, const struct ks_setting *settings,
                            const char *group);
struct ks_cursor ks_sql_row_key(const struct ks_sql_dialect *dialect, const struct ks_write *write,
                                const ks_u8 *bytes);

struct ks_cursor ks_sql_row_cell(const struct ks_sql_dialect *dialect, const ks_u8 *bytes,
                                 int cell);

/* Each has the type, and does the job, of that member of struct ks_sink_kind. */
#define KS_SQL_PART(name, part) extern __typeof__(*((struct ks_sink_kind *)0)->part) name
KS_SQL_PART(ks_sql_close, close);
KS_SQL_PART(ks_sql_connect, connect);
KS_SQL_PART(ks_sql_ping, ping);
KS_SQL_PART(ks_sql_write, write);
KS_SQL_PART(ks_sql_can_load, can_load);
KS_SQL_PART(ks_sql_load, load);
KS_SQL_PART(ks_sql_read_letters, dead_letters);
KS_SQL_PART(ks_sql_offset_ops, offsets);
extern const struct ks_snapshot_ops ks_sql_snapshot_ops;
KS_SQL_PART(ks_sql_describe, tables->describe);
KS_SQL_PART(ks_sql_describe_all, tables->describe_all);
KS_SQL_PART(ks_sql_has_schema, tables->has_schema);
KS_SQL_PART(ks_sql_create, tables->create);
KS_SQL_PART(ks_sql_evolve, tables->evolve);

/* Is this table of kspec's own there? If it is not and `ddl` is given, creates it and commits. */
bool ks_sql_own_table(struct ks_sink *sink, const char *name, const char *ddl);
