#include "runtime/targets/postgres/sql.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Each of the `special` characters is doubled; the first is the quote. */
static void put_quoted(struct ks_buffer *sql, const char *text, const char *special)
{
    ks_putc(sql, special[0]);
    for (; *text; text++) {
        if (strchr(special, *text))
            ks_putc(sql, *text);
        ks_putc(sql, *text);
    }
    ks_putc(sql, special[0]);
}

static void put_name(struct ks_buffer *sql, const char *name)
{
    put_quoted(sql, name, "\"");
}

static void put_schema(struct ks_buffer *sql, const char *schema)
{
    if (!schema)
        return;
    put_name(sql, schema);
    ks_putc(sql, '.');
}

/* E'' reads a backslash the same way whatever standard_conforming_strings says. */
static void put_literal(struct ks_buffer *sql, const char *text)
{
    if (!text) {
        ks_puts(sql, "NULL");
        return;
    }
    if (strchr(text, '\\'))
        ks_putc(sql, 'E');
    put_quoted(sql, text, "'\\");
}

static void put_formatted(struct ks_buffer *sql, const char *format, va_list arguments)
{
    for (const char *mark; (mark = strchr(format, '%')); format = mark + 2) {
        ks_put(sql, format, (size_t)(mark - format));
        switch (mark[1]) {
        case 'T':
            put_schema(sql, va_arg(arguments, const char *));
            /* fall through */
        case 'I':
            put_name(sql, va_arg(arguments, const char *));
            break;
        case 'L':
            put_literal(sql, va_arg(arguments, const char *));
            break;
        case 's':
            ks_puts(sql, va_arg(arguments, const char *));
            break;
        case 'd':
            ks_printf(sql, "%d", va_arg(arguments, int));
            break;
        case 'D':
            ks_printf(sql, "%" PRId64, va_arg(arguments, int64_t));
            break;
        default:
            abort();
        }
    }
    ks_puts(sql, format);
}

void ks_pg_put(struct ks_buffer *sql, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    put_formatted(sql, format, arguments);
    va_end(arguments);
}

const char *ks_pg_vsql(struct ks_arena *arena, const char *format, va_list arguments)
{
    struct ks_buffer sql = {0};
    put_formatted(&sql, format, arguments);
    return ks_buffer_finish(&sql, arena);
}

const char *ks_pg_sql(struct ks_arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *sql = ks_pg_vsql(arena, format, arguments);
    va_end(arguments);
    return sql;
}
