/* kspec plan: the columns, the DDL, and how rows get written. */
#include <stdio.h>
#include <string.h>

#include "compiler/cli/command.h"
#include "compiler/cli/jobs.h"
#include "compiler/driver/access.h"
#include "compiler/targets/tool.h"
#include "runtime/base/buffer.h"
#include "runtime/base/printable.h"
#include "runtime/sql/ddl.h"

enum {
    HEADINGS = 5
};

struct line {
    const char *cells[HEADINGS];
};

static const char *printable(struct job *job, const char *text)
{
    return ks_printable(&job->c.arena, text);
}

static const char *remarks(struct job *job, const struct table *table, const struct column *column)
{
    struct ks_strings words = {0};
    if (column->flags & KS_COLUMN_KEY)
        ks_push(&job->c.arena, &words, "key");
    else if (column->flags & KS_COLUMN_NOT_NULL)
        ks_push(&job->c.arena, &words, "never null");
    if (!(column->flags & KS_COLUMN_ALWAYS))
        ks_push(&job->c.arena, &words, "not in every version");
    if (table->live && !column->live)
        ks_push(&job->c.arena, &words, "new");
    if (column->former_type)
        ks_push(&job->c.arena, &words,
                ks_format(&job->c.arena, "widened from %s%s", column->former_type,
                          column->rewrites ? ", which rewrites the table" : " in place"));
    return ks_join(&job->c.arena, &words, ", ");
}

static void print_columns(struct job *job, const struct table *table)
{
    KS_LIST(struct line) lines = {0};
    ks_push(&job->c.arena, &lines, {{"column", "type", "from", "as", ""}});
    ks_each(entry, &table->columns) {
        const struct column *column = *entry;
        ks_push(&job->c.arena, &lines,
                {{printable(job, column->name), column->sql_type,
                  printable(job, column->origin ? column->origin : "(constant)"),
                  printable(job, type_print(&job->c, column->type)), remarks(job, table, column)}});
    }

    int widths[HEADINGS] = {0};
    ks_each(line, &lines)
        for (int i = 0; i < HEADINGS; i++)
            if ((int)strlen(line->cells[i]) > widths[i])
                widths[i] = (int)strlen(line->cells[i]);
    ks_each(line, &lines) {
        int last = *line->cells[HEADINGS - 1] ? HEADINGS - 1 : HEADINGS - 2;
        for (int i = 0; i <= last; i++)
            printf("  %-*s", i == last ? 0 : widths[i], line->cells[i]);
        putchar('\n');
    }
}

static void print_writes(struct job *job, const struct table *table)
{
    const struct ks_sql_dialect *sql = tool_of(job->plan.target)->sql;
    struct ks_map said = {0};
    ks_each(write, &table->writes) {
        const char *how =
            sql->explain(&job->c.arena, sql, plan_describe_write(&job->c, *write), table->live);
        if (!ks_map_find(&said, how))
            printf("  %s\n", how);
        ks_map_set(&said, &job->c.arena, how, how);
    }
    bool is_partial = false, marks = false;
    ks_each(write, &table->writes) {
        is_partial |= (*write)->is_partial;
        marks |= (*write)->mark != NULL;
    }
    if (is_partial)
        puts("  a column is left alone where the record lacks it");
    if (marks)
        printf("  a delete only marks its row, in %s\n",
               printable(job, job->plan.spec->sink.soft_delete.column.value));
    const char *note = tool_of(job->plan.target)->zonemap_note;
    if (note && table->indexing && table->indexing->zonemap.count)
        printf("  %s\n", note);
}

static void print_table(struct job *job, const struct table *table)
{
    const char *schema, *name;
    job_table_name(job, table, &schema, &name);
    const char *state = table->live ? "exists"
                        : job->plan.spec->sink.create.value
                            ? "created at its first record if missing"
                            : "has to exist";
    printf("Table %s%s%s (%s)\n\n", schema ? printable(job, schema) : "", schema ? "." : "",
           printable(job, name), state);
    print_columns(job, table);
    putchar('\n');
    print_writes(job, table);
    putchar('\n');
}

static void print_statement(const char *statement)
{
    if (statement)
        printf("%s;\n\n", statement);
}

static void print_table_ddl(struct job *job, const struct table *table)
{
    const struct ks_sql_dialect *sql = tool_of(job->plan.target)->sql;
    struct ks_arena *arena = &job->c.arena;
    const char *schema, *name;
    job_table_name(job, table, &schema, &name);
    const struct ks_table *described = plan_describe(&job->c, table);
    if (!table->live) {
        struct ks_strings ddl = sql->create_table(arena, sql, schema, name, described);
        print_statement(ks_join(arena, &ddl, ";\n"));
    } else if (job->plan.spec->sink.evolve.value) {
        struct ks_strings ddl =
            ks_sql_alter_table(arena, sql, schema, name, described, table->live);
        ks_each(column, &table->columns)
            if ((*column)->rewrites)
                printf("-- Widening %s rewrites the table, which is locked meanwhile.\n",
                       printable(job, (*column)->name));
        ks_each(statement, &ddl)
            print_statement(*statement);
    }
}

static bool stores_offsets(const struct spec *spec)
{
    return spec->sink.delivery.value == DELIVERY_EXACTLY_ONCE;
}

static void print_own_ddl(struct job *job)
{
    const struct ks_sql_dialect *sql = tool_of(job->plan.target)->sql;
    const struct spec *spec = job->plan.spec;
    const char *schema = job_own_schema(job);
    if (stores_offsets(spec))
        print_statement(sql->store->create_offsets(&job->c.arena, sql, schema));
    if (spec->errors.table.value)
        print_statement(sql->store->create_letters(
            &job->c.arena, sql, schema,
            job_resolved(job, "errors.table", spec->errors.table.value)));
}

static void print_hidden(struct job *job)
{
    if (!job->plan.hidden.count)
        return;
    puts("Hidden, also in messages about bad records:\n");
    ks_each(hidden, &job->plan.hidden) {
        int line, column;
        span_position(hidden->span, &line, &column);
        const struct source *file = hidden->span.source;
        bool is_inherited = file && file != job->plan.spec->file;
        printf("  %s is %s (line %d%s%s)\n", printable(job, hidden->field), hidden->how, line,
               is_inherited ? " of " : "", is_inherited ? printable(job, file->path) : "");
    }
    const struct spec_errors *errors = &job->plan.spec->errors;
    if (errors->action.value == ACTION_DEAD_LETTER && errors->keep.value == KEEP_BYTES)
        puts("  Dead letters hold the whole record all the same.");
    putchar('\n');
}

static void print_routes(struct job *job)
{
    const struct spec *spec = job->plan.spec;
    bool has_several = false;
    ks_each(route, &spec->route_list)
        has_several |= route->for_each || route->continues.value;
    if (!has_several)
        return;
    printf("A record's rows, at most %d, are written together or not at all:\n\n", KS_MAX_ROWS);
    ks_each(route, &spec->route_list) {
        if (route->name.value)
            printf("  route \"%s\": ", printable(job, route->name.value));
        else
            printf("  route %td: ", route - spec->route_list.items + 1);
        if (route->for_each)
            printf("a row for each item of %s", printable(job, route->for_each->text));
        else
            fputs(route->drop.value ? "no row" : "one row", stdout);
        struct ks_strings names = {0};
        ks_each(name, &route->delete_keys)
            ks_push(&job->c.arena, &names, printable(job, name->value));
        if (route->replaces_children)
            printf(", in place of all with the same %s", ks_join(&job->c.arena, &names, ", "));
        puts(route->continues.value ? "; later routes see the record too" : "");
    }
    putchar('\n');
}

static void print_plan(struct job *job, bool sql_only)
{
    const struct target_tool *tool = tool_of(job->plan.target);
    if (!sql_only) {
        print_hidden(job);
        print_routes(job);
    }
    if (!job->plan.target->has_tables) {
        struct ks_buffer text = {0};
        if (!sql_only)
            tool->describe(&job->c, &job->plan, &text);
        fputs(ks_buffer_finish(&text, &job->c.arena), stdout);
        return;
    }
    if (!sql_only) {
        ks_each(table, &job->plan.tables)
            print_table(job, *table);
        puts(stores_offsets(job->plan.spec)
                 ? "Exactly once: offsets are stored in the same transaction as the rows.\n"
                 : "At least once: offsets are committed to the group after the rows.\n");
        access_print(job);
    }
    ks_each(table, &job->plan.tables)
        print_table_ddl(job, *table);
    print_own_ddl(job);
}

static enum ks_exit plan(struct arguments *arguments)
{
    struct job job = job_new(arguments, arguments->paths.items[0]);
    job.plan.names_topics = true;
    bool planned = job_compile(&job);
    job_report(&job);
    if (planned)
        print_plan(&job, arguments_get(arguments, "--sql"));
    enum ks_exit code = job_exit_code(&job);
    job_free(&job);
    return code;
}

const struct command plan_command = {
    .name = "plan",
    .operands = "SPEC",
    .summary = "Show the columns, the DDL and how rows get written",
    .flags =
        (const struct flag[]){
            {"--sql", NULL, "Print the DDL alone"},
            {"--target", NULL, "Show the difference from the live tables"},
            {"--offline", NULL, "Take schemas and tables from the lock, and contact nothing"},
            {0},
        },
    .run = plan,
};
