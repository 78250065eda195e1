/* Carries writes out on a few rows in memory, as the database would one by one. */
#pragma once

#include "runtime/verify/verification.h"

struct ks_model_row {
    const ks_u8 **cells;     /* KS_IMAGE_ABSENT stands for the column's default */
    int64_t count;           /* of such rows */
    bool is_seed;            /* it was taken from the table, and need not have been there before */
    struct ks_origin origin; /* of its last write */
    int64_t unmatched;       /* for judge.c */
};

/* On the heap; its cells are in an arena. */
struct ks_model_rows {
    struct ks_model_row *items;
    size_t count, capacity;
};

struct ks_model {
    const struct ks_verified_table *table;
    struct ks_arena arena;
    struct ks_buffer folded;
    unsigned doubts; /* that the writes have raised */
};

/* Keeps the cells, which become its own. */
void ks_model_add(struct ks_model *model, struct ks_model_rows *rows, struct ks_model_row row);

/* The images have to last as long as the rows do. */
void ks_model_write(struct ks_model *model, struct ks_model_rows *rows,
                    const struct ks_verified_write *write, const ks_u8 *const *cells,
                    const struct ks_origin *origin);
