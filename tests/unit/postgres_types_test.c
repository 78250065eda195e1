/* Type names, and the text encoder at every size. */
#include "tests/unit/unit.h"

#include "runtime/base/buffer.h"
#include "runtime/targets/postgres/abi.h"
#include "runtime/targets/postgres/cell.h"
#include "runtime/targets/postgres/types.h"

TEST(names_are_spelled_as_the_catalogue_does)
{
    static const char *const cases[][3] = {
        {"INT8", "bigint", "bigint"},
        {"varchar (5) [3]", "character varying(5)[]", "character varying[]"},
        {"char", "character(1)", "bpchar"},
        {"decimal(10)", "numeric(10,0)", "numeric"},
        {"numeric(5, -2)", "numeric(5,-2)", "numeric"},
        {"timestamptz(3)", "timestamp(3) with time zone", "timestamp with time zone"},
        {"float(24) array", "real[]", "real[]"},
        {"bit(3)", "bit(3)", "\"bit\""},
        {"interval day to second(2)", "interval day to second(2)", "interval"},
        {"Shop.\"My \"\"Mood\"\"\"", "shop.\"My \"\"Mood\"\"\"", "shop.\"My \"\"Mood\"\"\""},
        {"geometry(Point, 4326)", "geometry(Point,4326)", "geometry"},
    };
    struct ks_arena arena = {0};
    struct ks_pg_type type;

    for (size_t i = 0; i < KS_COUNT(cases); i++) {
        CHECK_STR(ks_pg_type_parse(&arena, cases[i][0], &type), NULL);
        CHECK_STR(type.name, cases[i][1]);
        CHECK_STR(type.bare, cases[i][2]);
    }
    ks_arena_free(&arena);
}

TEST(nothing_but_a_type_is_accepted)
{
    static const char *const cases[] = {
        "",       "text not null", "text, b text", "int) --",    "\"open",      "text(5)",
        "serial", "varchar(0)",    "time(7)",      "int[] text", "vector('a')", "a.b.c",
    };
    struct ks_arena arena = {0};
    struct ks_pg_type type;

    for (size_t i = 0; i < KS_COUNT(cases); i++)
        if (!ks_pg_type_parse(&arena, cases[i], &type))
            FAIL("%s is accepted", cases[i]);
    ks_arena_free(&arena);
}

/* Each text has an allocation of its own size, so the sanitiser sees any read beyond it. */
TEST(text_is_copied_and_checked_at_every_byte)
{
    struct ks_record rec = {0};

    for (size_t size = 1; size < 70; size++) {
        ks_u8 *text = ks_resize(NULL, size);
        struct ks_value value = {.p = text, .size = size};
        for (size_t i = 0; i < size; i++)
            text[i] = (ks_u8)(1 + unit_below(127));

        ks_buffer_truncate(&rec.out, 0);
        CHECK(ks_pg_text(&rec, &value));
        CHECK_INT(ks_pg_get32(rec.out.start), size);
        CHECK_INT(ks_buffer_size(&rec.out), KS_PG_LENGTH_SIZE + size);
        CHECK(memcmp(rec.out.start + KS_PG_LENGTH_SIZE, text, size) == 0);
        for (size_t i = 0; i < size; i++) {
            text[i] = 0;
            CHECK(!ks_pg_text(&rec, &value) && strstr(rec.cause, "NUL"));
            text[i] = 0x80;
            CHECK(!ks_pg_text(&rec, &value) && strstr(rec.cause, "not UTF-8"));
            text[i] = 'a';
        }
        free(text);
    }
    ks_buffer_free(&rec.out);
}
