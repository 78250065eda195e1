/* All that the SQL engine asks of a database. A dialect is text and facts, and does no I/O; its
 * driver does the talking. The engine never learns which database it has. */
#pragma once

#include "runtime/sink/sink.h"
#include "runtime/sql/screen.h"
#include "runtime/sql/turns.h"

/* What `evolve` has to do to a table. */
struct ks_sql_changes {
    KS_LIST(const struct ks_column *) added, loosened, widened;
    const struct ks_live_table *live; /* ks_column_counterpart finds the latter two in it */
};

/* What a driver makes of a refusal. */
struct ks_sql_refusal {
    const char *why;              /* NULL when the table is at fault, and not the record */
    const struct ks_sql_row *row; /* the one that the server seems to blame, or NULL */
    bool is_certain;              /* that row would be refused alone too */
    bool is_duplicate;            /* its key is taken, perhaps just now by another session */
    bool by_foreign_key;          /* its parent is missing, or a child still refers to it */
    const char *check;            /* the constraint, if `precheck` can ask which rows break it */
};

/* Its functions work within an operation (see session.h), and classify what fails. */
struct ks_sql_driver {
    size_t link_size; /* of its own struct ks_sql_link, which starts out zeroed */

    void (*connect)(struct ks_sink *sink); /* afresh */
    void (*close)(struct ks_sink *sink);

    /* Optional, where a connection is always in a transaction. */
    void (*begin)(struct ks_sink *sink, const struct ks_batch *batch);
    void (*commit)(struct ks_sink *sink);
    void (*roll_back)(struct ks_sink *sink); /* works after a failure too */

    /* These two may return before the server has answered, if there is a `wait`. */
    void (*execute)(struct ks_sink *sink, const char *sql);
    void (*send)(struct ks_sink *sink, const struct ks_sql_step *step);
    void (*wait)(struct ks_sink *sink);

    /* Moves to the last query's next row. Fields count from 0, and are followed by a NUL. */
    bool (*fetch)(struct ks_sink *sink);
    struct ks_value (*field)(struct ks_sink *sink, int index, bool binary, struct ks_arena *arena);

    /* After KS_REFUSED. */
    struct ks_sql_refusal (*blame)(struct ks_sink *sink);

    /* Optional. Queries for the indexes of the rows that break the check, unless it returns false.
     */
    bool (*precheck)(struct ks_sink *sink, const char *check, const struct ks_sql_step *rows);

    /* Optional: see screen.h. Returns false if something failed before the questions were sent. */
    bool (*ask)(struct ks_sink *sink, struct ks_sql_row_question *const *questions, size_t count);
    const char *(*word_refusal)(struct ks_sink *sink, const struct ks_sql_row_question *question,
                                const struct ks_sql_row *row);

    /* Where constraints may wait for the commit, but the dialect is not `deferrable`. Refuses if
     * one is broken by now. Unless the sink `defers`, `send` does so too, after each row. */
    void (*check_deferred)(struct ks_sink *sink);

    /* Optional: see turns.h. The second is asked after KS_OUTAGE. */
    void (*turn)(struct ks_sink *sink, enum ks_sql_turn turn);
    bool (*lost_patience)(struct ks_sink *sink);

    /* With traits. NULL when there is no such table; a NULL schema is the connection's. */
    const struct ks_live_table *(*describe)(struct ks_sink *sink, const char *schema,
                                            const char *name, struct ks_arena *arena);
    /* Optional: the same for several tables, in fewer round trips. */
    void (*describe_all)(struct ks_sink *sink, struct ks_table_request *requests, size_t count);
    bool (*has_schema)(struct ks_sink *sink, const char *schema);

    /* Optional. For each foreign key to it that acts ON DELETE: its schema and table. */
    void (*query_cascades)(struct ks_sink *sink, const struct ks_live_table *parent);

    /* Fails with KS_STALE unless the table is still as it was described. */
    void (*guard)(struct ks_sink *sink, const struct ks_live_table *live);
    bool guard_locks; /* and so keeps it that way until the transaction ends */

    /* Optional, with `begin` and `guard_locks`: one statement that takes rows as they lie in
     * batches, for as long as they come. Only `end_load` waits for the server's verdict. */
    bool (*can_load)(const struct ks_sql_kind *kind);
    void (*start_load)(struct ks_sink *sink, const struct ks_sql_kind *kind);
    void (*load)(struct ks_sink *sink, const void *rows, size_t size);
    void (*end_load)(struct ks_sink *sink);

    /* Optional. Begins a transaction in which no other copy of the program runs DDL. */
    void (*lock_ddl)(struct ks_sink *sink);

    /* Optional. Asks, over a second connection, what holds that session up, and appends it as a
     * clause. It quotes no statement, since one may hold values. */
    void (*explain_wait)(struct ks_sink *aside, int64_t session_id, struct ks_buffer *answer);

    const struct ks_sql_reader *reader; /* see snapshot.h */

    /* Needed without `transactional_ddl`. Turning it off works after a failure too. */
    void (*autocommit)(struct ks_sink *sink, bool on);

    /* Needed for the standard store. Each argument is text, or NULL, for one ? in the statement.
     * The cells of `insert` are text too, but for those of binary columns. */
    void (*run)(struct ks_sink *sink, const char *sql, const char *const *arguments, size_t count);
    int64_t (*changed)(struct ks_sink *sink); /* rows, by the last `run` */
    void (*insert)(struct ks_sink *sink, const char *table, const struct ks_write *write,
                   struct ks_sql_cell *const *rows, size_t count);
};

/* The statements for kspec's own tables, whose layout is a stored format. In a position here,
 * `topic_id` holds the note too. */
struct ks_sql_store {
    const char *offsets_table, *format_column;
    const char *(*create_offsets)(struct ks_arena *arena, const struct ks_sql_dialect *dialect,
                                  const char *schema);
    const char *(*create_letters)(struct ks_arena *arena, const struct ks_sql_dialect *dialect,
                                  const char *schema, const char *name);

    /* A NULL group means all, less the rows in a newer format. */
    struct ks_positions (*read_positions)(struct ks_sink *sink, struct ks_arena *arena,
                                          const char *group);

    /* As `claim` or `move` of struct ks_offset_ops. Returns the positions as they are now stored.
     */
    struct ks_positions (*take_over)(struct ks_sink *sink, struct ks_arena *arena,
                                     const struct ks_positions *positions, bool moves);

    /* Each is called only if the batch has some. The first two fail with KS_FENCED. */
    void (*advance)(struct ks_sink *sink, const struct ks_batch *batch);
    void (*delete_replayed)(struct ks_sink *sink, const struct ks_batch *batch);
    void (*write_letters)(struct ks_sink *sink, const struct ks_batch *batch);

    struct ks_messages (*read_letters)(struct ks_sink *sink, struct ks_arena *arena, int64_t after,
                                       int limit);
};

/* In standard SQL, for any database. */
extern const struct ks_sql_store ks_sql_standard_store;

/* The compiler uses it too, so it does not name its driver: a binary links only its own. */
struct ks_sql_dialect {
    const struct ks_sql_store *store;

    char quote;          /* around a name */
    size_t longest_name; /* in bytes */

    /* Capabilities. */
    bool savepoints;        /* without them, a refusal costs the whole transaction */
    bool stacks_savepoints; /* one of the same name does not replace another, so it is released */
    bool deferrable;        /* a constraint may wait for the commit */
    bool transactional_ddl; /* without it, DDL runs outside any transaction */
    bool drops_not_null;
    bool enforces_keys;     /* without it, a unique constraint is only a declaration */
    bool on_conflict;       /* an INSERT can say what becomes of a clash in one constraint */
    size_t safe_index_size; /* no index refuses an entry of this many bytes */

    /* Takes a row's first `count` cells. In the row, each cell's bytes follow its int32_t size. */
    void (*split)(const ks_u8 *row, int count, struct ks_sql_cell *cells);
    struct ks_sql_comparison (*comparison)(int wire);

    /* Spells the statements for the kind's method, and says what they are like. */
    void (*prepare)(struct ks_arena *arena, struct ks_sql_kind *kind);

    /* How such rows get written, for `kspec plan`. `live` may be NULL, or lack traits. */
    const char *(*explain)(struct ks_arena *arena, const struct ks_sql_dialect *dialect,
                           const struct ks_write *write, const struct ks_live_table *live);

    /* Statements have no semicolon. `table` is quoted, and there is some change. */
    struct ks_strings (*create_table)(struct ks_arena *arena, const struct ks_sql_dialect *dialect,
                                      const char *schema, const char *name,
                                      const struct ks_table *plan);
    const char *(*alter_table)(struct ks_arena *arena, const char *table,
                               const struct ks_sql_changes *changes);

    /* Needed where columns have `labels`. Adds the planned column's `new_label`. */
    const char *(*add_label)(struct ks_arena *arena, const char *table,
                             const struct ks_column *plan, const struct ks_live_column *live);

    /* For the standard store: its columns' types, and a format that ends a query after %d rows. */
    struct {
        const char *name, *number, *prose, *bytes;
        size_t most_bytes;
    } own;
    const char *first_rows;
};
