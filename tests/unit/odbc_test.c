/* Type names, and the statements that only a live table or a partial row brings out. */
#include "tests/unit/unit.h"

#include "runtime/targets/netezza/netezza.h"
#include "runtime/targets/odbc/dml.h"
#include "runtime/targets/oracle/oracle.h"

static const struct ks_odbc_dialect *const oracle = &ks_oracle_dialect;
static const struct ks_odbc_dialect *const netezza = &ks_netezza_dialect;

/* NULL for a type that is refused. */
static const char *spelled(struct ks_arena *arena, const struct ks_odbc_dialect *dialect,
                           const char *text)
{
    struct ks_odbc_type type;
    return ks_odbc_type_parse(arena, &dialect->types, text, &type) ? NULL : type.name;
}

TEST(a_spec_and_a_catalogue_agree_on_names)
{
    static const char *const cases[][3] = {
        {"NUMBER(19,0)", "NUMBER(19)", NULL},
        {" number ( 5 , -2 ) ", "NUMBER(5,-2)", NULL},
        {"integer", "NUMBER(38)", "INTEGER"},
        {"numeric", "NUMBER(38)", "NUMERIC(18)"},
        {"NUMERIC(2,3)", "NUMBER(2,3)", NULL},
        {"CHARACTER VARYING(5)", "VARCHAR2(5 BYTE)", "VARCHAR(5)"},
        {"NATIONAL CHARACTER VARYING(5)", NULL, "NVARCHAR(5)"},
        {"varchar(5 char)", "VARCHAR2(5 CHAR)", NULL},
        {"char", "CHAR(1 BYTE)", "CHAR(1)"},
        {"timestamp", "TIMESTAMP(6)", "TIMESTAMP"},
        {"TIMESTAMP(0) WITH TIME ZONE", "TIMESTAMP(0) WITH TIME ZONE", NULL},
        {"varchar(0)", NULL, NULL},
        {"varchar(5", NULL, NULL},
        {"date(1)", NULL, NULL},
        {"date default 1", NULL, NULL},
        {"", NULL, NULL},
    };
    struct ks_arena arena = {0};
    for (size_t i = 0; i < KS_COUNT(cases); i++) {
        CHECK_STR(spelled(&arena, oracle, cases[i][0]), cases[i][1]);
        CHECK_STR(spelled(&arena, netezza, cases[i][0]), cases[i][2]);
    }
    ks_arena_free(&arena);
}

static const struct ks_column columns[] = {
    {.name = "id", .type = "VARCHAR2(9 BYTE)", .wire = KS_ODBC_TEXT},
    {.name = "doc", .type = "BLOB", .wire = KS_ODBC_JSON},
    {.name = "note", .type = "VARCHAR2(9 BYTE)", .wire = KS_ODBC_TEXT},
};
static const struct ks_table table = {.columns = columns, .column_count = 3, .inserts = true};

TEST(evolving)
{
    static const struct ks_column wider[] = {{.name = "a", .type = "DATE"},
                                             {.name = "b\"", .type = "NVARCHAR(9)"}};
    struct ks_arena arena = {0};
    struct ks_live_table live = {.schema = "S", .name = "T"};
    ks_push(&arena, &live.columns,
            {.name = "id", .type = "NUMBER", .base_type = "NUMBER", .not_null = true});

    struct ks_strings altered = ks_sql_alter_table(&arena, &oracle->sql, "S", "T", &table, &live);
    CHECK_STR(ks_join(&arena, &altered, ";"), "ALTER TABLE \"S\".\"T\"\n"
                                              "    ADD (\"doc\" BLOB CHECK (\"doc\" IS JSON))\n"
                                              "    ADD (\"note\" VARCHAR2(9 BYTE))\n"
                                              "    MODIFY (\"id\" NULL)");
    altered = ks_sql_alter_table(&arena, &netezza->sql, "S", "T",
                                 &(struct ks_table){.columns = wider, .column_count = 2}, &live);
    CHECK_STR(ks_join(&arena, &altered, ";"), "ALTER TABLE \"S\".\"T\" ADD COLUMN\n"
                                              "    \"a\" DATE,\n"
                                              "    \"b\"\"\" NVARCHAR(9)");
    ks_arena_free(&arena);
}

TEST(a_partial_upsert_only_updates)
{
    const struct ks_write write = {.op = KS_UPSERT,
                                   .table = &table,
                                   .columns = (const short[]){0, 1, 2},
                                   .column_count = 3,
                                   .key_count = 1,
                                   .newer_by = -1};
    const bool unchanged[3] = {[1] = true};
    struct ks_odbc_rows rows = {
        .dialect = oracle, .table = "T", .write = &write, .unchanged = unchanged};
    struct ks_arena arena = {0};

    struct ks_odbc_dml dml = ks_odbc_dml(&arena, &rows);
    if (CHECK_INT(dml.count, 2)) {
        CHECK(dml.items[0].must_find);
        CHECK_STR(dml.items[0].sql, "SELECT 1 FROM T WHERE \"id\" = ?");
        CHECK_STR(dml.items[1].sql, "UPDATE T SET \"note\" = ? WHERE \"id\" = ?");
    }
    ks_arena_free(&arena);
}
