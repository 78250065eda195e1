#include "compiler/plan/names.h"

#include <string.h>

#include "runtime/base/buffer.h"
#include "runtime/catalogue/identifier.h"

static struct span span_of(const struct lowering *l, const char *option)
{
    return spec_route_span(l->plan->spec, l->route->spec, option);
}

/* As in SQL, two quotes within stand for one. */
const char *names_unquoted(struct lowering *l, bool *is_quoted)
{
    const char *written = l->route->spec->table.value, *at = written;
    *is_quoted = false;
    if (!l->plan->target->has_tables || *at != '"')
        return written;

    struct ks_buffer name = {0};
    for (at++; *at && (*at != '"' || at[1] == '"'); at += *at == '"' ? 2 : 1)
        ks_putc(&name, *at);
    const char *unquoted = ks_buffer_finish(&name, &l->c->arena);
    *is_quoted = *at && !at[1];
    return *is_quoted ? unquoted : written;
}

void names_refuse_qualified(struct compilation *c, struct span span, const char *name)
{
    diag_help(c,
              diag_error(c, span, DIAG_LITERAL_NAME,
                         "\"%s\" would be one name, but it starts with that of a schema", name),
              "%s", ks_qualified_name_help(&c->arena, name));
}

void names_check_written(struct lowering *l, const char *name)
{
    static const char *const paths[] = {"$topic", "$key", "$value", "$headers", "$partition"};
    struct compilation *c = l->c;
    if (!l->plan->target->has_tables)
        return;

    for (size_t i = 0; i < KS_COUNT(paths); i++)
        if (strstr(name, paths[i]))
            diag_help(c,
                      diag_error(c, span_of(l, "table"), DIAG_LITERAL_NAME,
                                 "`table` takes a name, and would not work out %s", paths[i]),
                      "write ${topic}, or choose the table with `routes`\n"
                      "or, if the name is meant, quote it: `table: '\"%s\"'`",
                      name);

    /* Other schemas are known only to the database. */
    const char *qualifier = ks_name_qualifier(&c->arena, name, l->route->spec->schema.value);
    const char *standard = l->plan->target->standard_schema;
    if (qualifier && standard && strcmp(qualifier, standard) == 0)
        names_refuse_qualified(c, span_of(l, "table"), name);
}

void names_check_spelling(struct lowering *l, const struct table *table, const char *schema,
                          const char *name)
{
    struct compilation *c = l->c;
    const char *spelling = schema ? ks_format(&c->arena, "%s.%s", schema, name) : name;
    const char *first = ks_map_get(&l->spellings, (const void *)&table, sizeof table);
    if (!first)
        ks_map_put(&l->spellings, &c->arena, (const void *)&table, sizeof table, spelling);
    else if (strcmp(first, spelling) != 0)
        diag_help(c,
                  diag_error(c, spec_span(l->plan->spec, "sink.identifiers"), DIAG_TABLE_CLASH,
                             "\"%s\" and \"%s\" would both be table \"%s\"", first, spelling,
                             table->name),
                  "%s", KS_TABLE_CLASH_HELP);
}
