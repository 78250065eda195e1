/* One record on its way through generated code, and the values that it is taken apart into. */
#pragma once

#define KS_API extern

typedef unsigned char ks_u8;
typedef long ks_i64;
typedef unsigned long ks_u64;
typedef unsigned long ks_size;

/* Why a value is missing. Each has the KS_NULL bit, so `a.null | b.null` propagates them all. */
enum ks_null {
    KS_NULL = 1,
    KS_ABSENT = 2 | KS_NULL,    /* a JSON member that is not there, which `has` can tell */
    KS_UNCHANGED = 4 | KS_NULL, /* the source left it out: the stored value stays */
    KS_GUARDED = 8 | KS_NULL,   /* it may have: the record is bad if a stored value would go */
};

/* What a time or timestamp counts, as ticks in a second. */
enum ks_unit {
    KS_SECONDS = 1,
    KS_MILLIS = 1000,
    KS_MICROS = 1000000,
    KS_NANOS = 1000000000,
};

/* As a date or timestamp, this and its negation are the infinities. Whatever makes either from
 * outside data refuses those two numbers, and the one below them, unless it means infinity. */
#define KS_INFINITY 0x7fffffffffffffffL

/* A value of any type. The type is known when the code is generated, so there is no tag.
 * When `null` is not 0 the other members are undefined.
 *
 *   boolean, integers     i
 *   float32, float64      f
 *   date                  i, days since 1970
 *   time, timestamp       i, in the type's unit, since midnight or 1970; where a timestamp's type
 *                         leaves its zoning open, `scale` is 1 for a local time and 0 for UTC
 *   string, bytes         p, size; whoever writes or interprets a string checks its UTF-8
 *   json                  p, size of one well-formed JSON value
 *   uuid                  p, 16 bytes
 *   decimal               p, size, scale; unscaled, big-endian two's complement
 *   array, map            p, size of the still encoded items
 *   union                 i, the branch
 *   struct                null alone */
struct ks_value {
    union {
        ks_i64 i;
        double f;
        const ks_u8 *p;
    };
    ks_size size;
    int scale;
    int null;
};

/* Growing bytes. Zeroed, it is empty and ready. */
struct ks_buffer {
    ks_u8 *start, *at, *end;
};

/* Bytes being read. */
struct ks_cursor {
    const ks_u8 *at, *end;
};

struct ks_header {
    const char *name;
    struct ks_value value;
};

/* Text of an expression, such as "${SALT}", and what it was resolved to at the start. */
struct ks_variable {
    const char *written;
    struct ks_value value;
};

enum ks_stage {
    KS_STAGE_READ,
    KS_STAGE_TRANSFORM,
    KS_STAGE_WRITE,
    KS_STAGE_VARIABLE, /* the fault is a variable's, not the record's, so the program stops */
};

/* Arrays within arrays that a route's `for_each` can go through, and the rows of one record. */
#define KS_MAX_LOOPS 4
#define KS_MAX_ROWS 100000

struct ks_loop {
    struct ks_value index;
    const char *path; /* of its items, as in "lines[]"; null unless it is under way */
};

struct ks_arena;
struct ks_message;

/* Generated functions, and the helpers that they call, return 1, or 0 to refuse the record. */
struct ks_record {
    struct ks_buffer out;       /* the batch's rows, in the target's wire format */
    struct ks_value key, value; /* without the schema's framing */
    struct ks_value topic, partition, offset, timestamp;
    int partial; /* set by an encoder that wrote KS_UNCHANGED or KS_GUARDED into this row */

    /* Set at the start of a row: from this many of the value's first bytes, 32 can be read. */
    ks_size roomy;

    ks_size out_before; /* how much of `out` is from earlier records */

    const struct ks_message *message; /* as it came, for helpers that pass parts of it on */

    struct ks_buffer text;    /* JSON under construction */
    struct ks_arena *scratch; /* computed values; emptied between records */

    const struct ks_variable *variables; /* the last has no text */

    struct ks_loop loops[KS_MAX_LOOPS]; /* from the outermost */

    /* The refusal. */
    enum ks_stage stage;
    const char *field;
    char cause[256];
    int discreet;          /* the spec has secrets, so `cause` quotes no value */
    char frank_cause[256]; /* then, the cause as it would be otherwise */
};

#define KS_HIDDEN "(hidden)"
#define KS_NUL_ADVICE "; to drop NULs, add `strip_nul: true` to sink"

/* Says why the record is bad, and returns 0. A value from the record has to go in as %ld, %.*s, %f
 * or in hexadecimal: for a discreet record, each of those is KS_HIDDEN instead. */
KS_API int ks_refuse(struct ks_record *rec, const char *format, ...)
    __attribute__((format(printf, 2, 3), cold));

/* Says where, unless an inner call already has, and returns 0. */
KS_API int ks_blame(struct ks_record *rec, enum ks_stage stage, const char *field)
    __attribute__((cold));

/* `written` is a constant, and so ends with a NUL. */
KS_API int ks_read_variable(struct ks_record *rec, struct ks_value *out,
                            const struct ks_value *written);

/* Stops the program, for a variable whose value would make every record bad. Returns 0. */
KS_API int ks_refuse_variable(struct ks_record *rec, const char *why) __attribute__((cold));

/* Memory that lasts until the next record. */
KS_API ks_u8 *ks_scratch(struct ks_record *rec, ks_size size);

/* Makes room for `size` more bytes at buffer->at. Pointers into the buffer go stale. */
KS_API void ks_buffer_grow(struct ks_buffer *buffer, ks_size size);

#define KS_STEP(stage, call, field)                 \
    do {                                            \
        if (!(call))                                \
            return ks_blame(rec, (stage), (field)); \
    } while (0)

/* Each makes a call that may refuse the record, and names the field at stake. */
#define KS_READ(call, field) KS_STEP(KS_STAGE_READ, call, field)
#define KS_COMPUTE(call, field) KS_STEP(KS_STAGE_TRANSFORM, call, field)
#define KS_WRITE(call, field) KS_STEP(KS_STAGE_WRITE, call, field)

/* A helper's form NAME_each takes two or more values, then null pointers. It returns 0, or the
 * position of the one that it refused, counted from 1. */
#define KS_SERIES 6
#define KS_VALUES(type) type *a, type *b, type *c, type *d, type *e, type *f

#define KS_STEPS(stage, call, ...)                             \
    do {                                                       \
        static const char *const fields_[] = {0, __VA_ARGS__}; \
        int refused_ = (call);                                 \
        if (refused_)                                          \
            return ks_blame(rec, (stage), fields_[refused_]);  \
    } while (0)

#define KS_READ_EACH(call, ...) KS_STEPS(KS_STAGE_READ, call, __VA_ARGS__)
#define KS_WRITE_EACH(call, ...) KS_STEPS(KS_STAGE_WRITE, call, __VA_ARGS__)

/* Generated code follows a recursive type this many levels down; a deeper record is bad. */
#define KS_MAX_DEPTH 1000

/* Also refuses a record that has taken too much of the stack, or has outgrown what follows. */
KS_API int ks_within_depth(struct ks_record *rec, int depth);

/* A byte of an array can stand for a long symbol or many defaults, so each loop checks this. */
#define KS_MAX_WRITTEN_MIB 256
#define KS_WITHIN_SIZE(rec)                                                       \
    (((rec)->out.at - (rec)->out.start) + ((rec)->text.at - (rec)->text.start) <= \
         (ks_i64)(rec)->out_before + (KS_MAX_WRITTEN_MIB << 20) ||                \
     ks_refuse_size(rec))

KS_API int ks_refuse_size(struct ks_record *rec) __attribute__((cold));
