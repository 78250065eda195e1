/* What the parts of `kspec verify` share. command.c tells how they work together. */
#pragma once

#include "runtime/sink/snapshot.h"
#include "runtime/topics/decoder.h"
#include "runtime/verify/ranges.h"
#include "runtime/verify/sorter.h"

/* Why a row is neither called equal nor different. */
enum ks_doubt {
    KS_DOUBT_EXPIRED,
    KS_DOUBT_COMPACTED,
    KS_DOUBT_OTHER_TOPICS,
    KS_DOUBT_ONLY_UPDATED,
    KS_DOUBT_CLOCK,
    KS_DOUBT_SIZE,
    KS_DOUBT_ORDER,
    KS_DOUBT_COLLATION,
    KS_DOUBT_LETTERS,
    KS_DOUBT_CASCADE,
    KS_DOUBT_KEY_CHANGE,
    KS_DOUBT_UNIQUE,
    KS_DOUBTS,
};

/* Why a column is not compared. */
enum ks_omission {
    KS_OMITS_UNFILLED,
    KS_OMITS_CLOCK,
    KS_OMITS_STAMPED,
    KS_OMITS_IGNORED,
    KS_OMITS_DEFAULTS, /* only in the rows whose records lack it */
};

enum ks_difference {
    KS_MISSING,
    KS_EXTRA,
    KS_CHANGED,
    KS_DIFFERENCES,
};

/* Indexes into a table's compared columns. */
struct ks_columns {
    int *items;
    size_t count, capacity;
};

struct ks_compared_column {
    const char *name;
    int flags;        /* of the plans' columns, taken together */
    bool is_shown;    /* its values may be printed */
    bool has_default; /* in some row, where it was not compared */
};

/* The record that a row of generated code came from. */
struct ks_origin {
    uint32_t write; /* its number, or one of those below */
    uint32_t range : 29;
    bool takes_key : 1; /* Debezium's insert for a key that has changed */
    bool is_letter : 1;
    bool is_later : 1; /* than the stored offset */
    int64_t offset, time;
};

enum {
    KS_NO_WRITE = UINT32_MAX,
    KS_BAD_RECORD = UINT32_MAX - 1,
};

/* Such a row on the tape, in front of its bytes. */
struct ks_taped_row {
    struct ks_origin origin;
    uint64_t source_order; /* of a change event, under whole transactions; otherwise 0 */
    uint32_t source_number;
    uint32_t size;
};

struct ks_verified_table {
    const char *schema, *name;        /* as the spec names it */
    const struct ks_live_table *live; /* NULL if it does not exist, though a record needs it */
    uint64_t number;
    KS_LIST(struct ks_verified_write *) writes;
    KS_LIST(struct ks_taped_row) truncates;
    struct ks_strings quotable;
    bool has_had_value; /* so its code has had the chance to say that it is discreet */
    bool follows_keys;  /* a tombstone removes whatever its key's records have made */

    /* Set by ks_tables_settle. Columns that the table lacks come last. */
    KS_LIST(struct ks_compared_column) columns;
    KS_LIST(struct ks_reading) readings; /* one for each */
    size_t stored_count;
    KS_LIST(struct ks_omitted_column {
        const char *name;
        enum ks_omission why;
    })
    omitted;
    struct ks_columns key;                /* which no write changes in a row */
    KS_LIST(struct ks_columns) wide_keys; /* of the writes that do not name all of it */
    KS_LIST(struct ks_cascade_path) cascades, referrers;
    bool depends_on_history;           /* more than a row's last write counts */
    bool has_letters, is_hashed_whole; /* set by filing.c */
    unsigned doubts;                   /* a bit for each that holds for all rows */

    /* The result. */
    int64_t equal, different[KS_DIFFERENCES], unjudged[KS_DOUBTS];
    struct ks_strings named;
    int64_t named_counts[KS_DIFFERENCES];
};

/* A copy of a write of generated code, which may be unloaded at any time. */
struct ks_verified_write {
    struct ks_verified_table *table;
    struct ks_write write;
    uint32_t number;

    /* Set once the tables are settled. */
    struct ks_row_layout layout;
    struct ks_columns keys;
    int version;  /* the column of `newer_by`, or -1 */
    int wide_key; /* an index into the table's, or -1 */
};

/* A foreign key that acts when its parent is deleted, or gets another key. */
struct ks_cascade_path {
    struct ks_columns columns; /* at this end */
    uint64_t seed;
    bool acts_on_update;
    bool is_untraced; /* any parent may have gone */
};

struct ks_verification {
    struct ks_run *run;
    struct ks_arena arena;
    const struct ks_snapshot_ops *ops;
    struct ks_sink *snapshot, *sink; /* the second is for all else */
    struct ks_range_reader reader;
    struct ks_ranges ranges;
    struct ks_positions offsets; /* of every group */

    KS_LIST(struct ks_verified_table *) tables;
    KS_LIST(struct ks_verified_write *) writes;
    struct ks_map tables_by_name, writes_by_text;
    bool is_settled;          /* no more tables or columns are added */
    bool skips;               /* the pipeline does, at a bad record */
    bool lacks_later_records; /* see take_later in records.c */
    bool has_key_changes;
    bool is_discreet; /* the code of some record has hidden a field */

    struct ks_spill spill;
    struct ks_tape tape;         /* of struct ks_taped_row, in chunks */
    struct ks_sorter rows, wide; /* see filing.c */
    struct ks_buffer folded;
    ks_u8 *deleted_parents; /* see cascades.c */

    int64_t records, bad_records, letters;
    struct {
        const char *what;
        int64_t done, total, shown_at, logged_at;
    } progress;
};

static inline bool ks_columns_have(const struct ks_columns *columns, int wanted)
{
    ks_each(column, columns)
        if (*column == wanted)
            return true;
    return false;
}

static inline bool ks_makes_rows(const struct ks_write *write)
{
    return write->op <= KS_UPSERT;
}

/* The low bits of a rank are a hash, and the others a table's number. */
#define KS_HASH_BITS 44

/* records.c */

struct ks_record_reader;
struct ks_record_reader *ks_record_reader_open(struct ks_verification *v);
void ks_record_reader_close(struct ks_record_reader *reader);

/* Decodes the ranges up to their stops, and puts the rows on the tape. */
enum ks_status ks_records_read(struct ks_record_reader *reader, struct ks_error *error);

/* tables.c */

/* `live` is NULL if there is no such table. Returns NULL for a new one, once all is settled. */
struct ks_verified_table *ks_verified_table(struct ks_verification *v, const char *schema,
                                            const char *name, const struct ks_live_table *live);
const struct ks_verified_write *ks_verified_write(struct ks_verification *v,
                                                  struct ks_verified_table *table,
                                                  const struct ks_stream *stream,
                                                  const struct ks_write *write);

/* Decides what is compared, and by which columns rows are found. */
enum ks_status ks_tables_settle(struct ks_verification *v, struct ks_error *error);

/* -1 unless it is compared. */
int ks_compared_column(const struct ks_verified_table *table, const char *name);

/* history.c */

/* Makes the ranges end at the group's `offsets`. */
enum ks_status ks_history_end(struct ks_verification *v, struct ks_error *error);

/* Adds the tables that the pipeline has filled or would, whether or not a record shows that. */
enum ks_status ks_history_add_tables(struct ks_verification *v, struct ks_error *error);

/* Finds what the logs no longer hold, and which tables that puts in doubt. Sets the stops of the
 * ranges whose later records have to be read. */
enum ks_status ks_history_find_holes(struct ks_verification *v, struct ks_error *error);

/* letters.c */

/* Ends the snapshot, as soon as it is no longer needed. */
enum ks_status ks_letters_gather(struct ks_verification *v, struct ks_error *error);
bool ks_has_letter(const struct ks_range *range, int64_t offset);

/* filing.c */

enum ks_status ks_file_stored_rows(struct ks_verification *v, struct ks_error *error);
enum ks_status ks_file_taped_rows(struct ks_verification *v, struct ks_error *error);
uint64_t ks_hash_columns(struct ks_verification *v, const struct ks_verified_table *table,
                         const struct ks_columns *columns, const ks_u8 *const *cells);

/* wide.c */

/* What is filed under a wide key for a row, in place of a write's sequence. */
#define KS_ROW_MARK (UINT64_C(1) << 63)
void ks_spread_wide_writes(struct ks_verification *v);

/* cascades.c */

void ks_cascades_settle(struct ks_verification *v);

/* For a row that is deleted, or that takes another's place. */
void ks_cascades_note(struct ks_verification *v, const struct ks_verified_table *parent,
                      const ks_u8 *const *cells);

/* May a cascade have made this row differ so? With a `column` other than -1, in that one. */
bool ks_cascade_reaches(struct ks_verification *v, const struct ks_verified_table *table,
                        const ks_u8 *const *cells, enum ks_difference difference, int column);

/* judge.c */

void ks_judge_rows(struct ks_verification *v);

/* stages.c */

/* Starts a stage of `total` steps, or 0 if that is not known; and counts one. */
void ks_report_stage(struct ks_verification *v, const char *what, int64_t total);
void ks_report_progress(struct ks_verification *v);
static inline void ks_report_step(struct ks_verification *v)
{
    if (++v->progress.done % 1024 == 0)
        ks_report_progress(v);
}

/* finding.c */

extern const char *const ks_difference_names[KS_DIFFERENCES];

/* Either row may be NULL, as the difference has it. `origin` is of the expected one. */
void ks_report_row(struct ks_verification *v, struct ks_verified_table *table,
                   const ks_u8 *const *expected, const ks_u8 *const *stored, int64_t count,
                   const struct ks_origin *origin);

/* report.c */

/* Prints the result. It is KS_FAULT if anything differs. */
enum ks_status ks_report_print(struct ks_verification *v, struct ks_error *error);
