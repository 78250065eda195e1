/* MySQL's privileges: which an account lacks, and which a plan's statements need. */
#include "compiler/targets/access.h"

#include "compiler/targets/mysql/mysql.h"
#include "runtime/targets/mysql/grants.h"
#include "runtime/targets/mysql/link.h"

struct finder {
    struct ks_arena *arena;
    struct ks_strings grants;
    const char *schema, *name;
    const struct ks_live_table *live;
    struct lacks *lacks;
};

static bool holds(const struct finder *f, int bit, const char *column)
{
    return ks_mysql_privileges(f->arena, &f->grants, f->schema, f->name, column) >> bit & 1;
}

/* An account that has the privilege on some columns lacks it only on the others. A lack's `grant`
 * is what the privilege would be granted on. */
static void find_lack(const struct finder *f, int bit)
{
    const char *need = ks_mysql_privilege_names[bit];
    const char *table = ks_mysql_qualified(f->arena, f->schema, f->name);
    struct ks_strings columns = {0};
    if (holds(f, bit, NULL))
        return;
    if (f->live)
        ks_each(column, &f->live->columns)
            if (!holds(f, bit, column->name))
                ks_push(f->arena, &columns, column->name);
    if (!f->live || columns.count == f->live->columns.count) {
        ks_push(f->arena, f->lacks, {need, NULL, table});
        return;
    }
    ks_each(name, &columns)
        ks_push(f->arena, f->lacks, {need, *name, table});
}

static enum ks_status find_lacks(struct ks_sink *sink, const struct use *use,
                                 struct ks_arena *arena, struct lacks *out, struct ks_error *error)
{
    ks_sql_start(sink, error);
    struct finder f = {
        .arena = arena,
        .grants = ks_mysql_read_grants(sink),
        .schema = use->live     ? use->live->schema
                  : use->schema ? use->schema
                                : sink->link->database,
        .name = use->live ? use->live->name : use->name,
        .live = use->live,
        .lacks = out,
    };
    for (int bit = 0; 1 << bit < KS_MYSQL_TRIGGER && !sink->status; bit++)
        find_lack(&f, bit);
    return ks_sql_end(sink);
}

/* `column` is NULL for the table as a whole, here and below. */
static int write_needs(struct compilation *c, const struct write *write, const char *column)
{
    static const int by_method[] = {
        [KS_SQL_INSERT] = KS_MYSQL_INSERT,
        [KS_SQL_INSERT_NEW] = KS_MYSQL_INSERT | KS_MYSQL_UPDATE,
        [KS_SQL_INSERT_ABSENT] = KS_MYSQL_INSERT,
        [KS_SQL_UPSERT] = KS_MYSQL_INSERT | KS_MYSQL_UPDATE,
        [KS_SQL_UPDATE_OR_INSERT] = KS_MYSQL_INSERT | KS_MYSQL_UPDATE,
        [KS_SQL_UPDATE] = KS_MYSQL_UPDATE,
        [KS_SQL_DELETE] = KS_MYSQL_DELETE,
        [KS_SQL_TRUNCATE] = KS_MYSQL_DELETE,
    };
    int needs = by_method[ks_mysql_method(plan_describe_write(c, write), write->table->live)];
    if (!column)
        return needs;
    for (size_t i = 0; i < write->cells.count; i++) {
        bool is_set = write->op == KS_INSERT_IGNORE ? i == 0 : i >= write->key_count;
        if (strcmp(write->cells.items[i].column->name, column) == 0)
            return is_set ? needs : needs & ~KS_MYSQL_UPDATE;
    }
    return 0;
}

/* Each transaction locks its tables by reading them. */
static int use_needs(struct compilation *c, const struct plan *plan, const struct use *use,
                     const char *column)
{
    bool creates = !use->live && (use->kind != USE_ROWS || plan->spec->sink.create.value);
    int needs = creates ? KS_MYSQL_CREATE : 0;
    if (use->kind == USE_LETTERS)
        return needs | KS_MYSQL_INSERT;
    if (use->kind == USE_OFFSETS)
        return needs | KS_MYSQL_SELECT | KS_MYSQL_INSERT | KS_MYSQL_UPDATE;
    ks_each(write, &use->table->writes)
        needs |= write_needs(c, *write, column);
    return needs | KS_MYSQL_SELECT | (plan->spec->sink.evolve.value ? KS_MYSQL_ALTER : 0);
}

/* In one statement, since only one that has CREATE may name a table that is not there. */
static void judge(struct compilation *c, const struct plan *plan, const struct use *use,
                  const struct lacks *lacks)
{
    struct ks_strings missing = {0};
    const char *table = NULL;
    ks_each(lack, lacks) {
        int needs = use_needs(c, plan, use, lack->column);
        for (int bit = 0; ks_mysql_privilege_names[bit] && lack->grant; bit++) {
            if (!(needs >> bit & 1) || strcmp(ks_mysql_privilege_names[bit], lack->need) != 0)
                continue;
            table = lack->grant;
            ks_push(&c->arena, &missing,
                    lack->column ? ks_format(&c->arena, "%s (%s)", lack->need,
                                             ks_mysql_name(&c->arena, lack->column))
                                 : lack->need);
        }
    }
    if (table)
        diag_help(c,
                  diag_error(c, use->span, DIAG_PRIVILEGE, "the account may not %s table \"%s\"",
                             use->live ? "write to" : "create and fill", use->name),
                  "%s\nGRANT %s ON %s TO <role>;",
                  "grant what it lacks:", ks_join(&c->arena, &missing, ", "), table);
}

static const char *explain(struct compilation *c, const struct plan *plan, const struct use *use)
{
    int needs = use_needs(c, plan, use, NULL);
    struct ks_strings names = {0};
    for (int bit = 0; ks_mysql_privilege_names[bit]; bit++)
        if ((needs & ~KS_MYSQL_CREATE) >> bit & 1)
            ks_push(&c->arena, &names, ks_mysql_privilege_names[bit]);
    return ks_format(&c->arena, "%s: %s%s%s", ks_mysql_qualified(&c->arena, use->schema, use->name),
                     ks_join(&c->arena, &names, ", "),
                     use->kind == USE_LETTERS ? "; SELECT, DELETE for replay" : "",
                     needs & KS_MYSQL_CREATE ? "; if missing, CREATE" : "");
}

const struct access mysql_access = {
    .find_lacks = find_lacks,
    .judge = judge,
    .explain = explain,
};
