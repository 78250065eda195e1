#include "runtime/targets/postgres/errors.h"

#include <string.h>

#include "runtime/base/buffer.h"

/* The first prefix that matches decides. Any other code is a fault. */
static const struct {
    const char *prefix;
    enum ks_status status;
} classes[] = {
    {"08P01", KS_FAULT},   /* protocol violation, on a connection that lives on */
    {"08", KS_OUTAGE},     /* connection exception */
    {"25006", KS_OUTAGE},  /* read-only transaction: a standby */
    {"40", KS_OUTAGE},     /* deadlock, serialisation failure */
    {"53", KS_OUTAGE},     /* out of disk, memory or connections */
    {"55P03", KS_OUTAGE},  /* lock timeout */
    {"57", KS_OUTAGE},     /* cancelled, timed out, shutting down */
    {"58030", KS_OUTAGE},  /* I/O error */
    {"72000", KS_OUTAGE},  /* snapshot too old */
    {"2200H", KS_FAULT},   /* a sequence has run out */
    {"22P03", KS_FAULT},   /* malformed binary value */
    {"22P04", KS_FAULT},   /* malformed COPY data */
    {"22", KS_REFUSED},    /* data exception */
    {"23", KS_REFUSED},    /* integrity constraint */
    {"54000", KS_REFUSED}, /* too large for an index or a page */
    {"54001", KS_REFUSED}, /* nested too deeply */
    {"P0001", KS_REFUSED}, /* RAISE EXCEPTION, in a trigger */

    /* These need a closer look, which refusal.c takes once one record is left. */
    {"21000", KS_REFUSED}, /* two keys in one upsert are equal, though spelled differently */
    {"42601", KS_REFUSED}, /* how tsvector and ltree refuse text */
    {"XX000", KS_REFUSED}, /* how hstore and PostGIS do */
};

const char *ks_pg_field(const PGresult *failure, int field)
{
    const char *text = PQresultErrorField(failure, field);
    return text ? text : "";
}

bool ks_pg_state_is(const PGresult *failure, const char *prefix)
{
    return strncmp(ks_pg_field(failure, PG_DIAG_SQLSTATE), prefix, strlen(prefix)) == 0;
}

/* A server that has run out of something gives the code of a value that is too large. */
static bool is_exhausted(const PGresult *failure)
{
    static const char *const sources[] = {
        "varsup.c",   "multixact.c", /* transaction ids */
        "bufmgr.c",   "md.c",        /* a table's pages */
        "hashovfl.c", "hashpage.c",  /* a hash index's */
        "async.c",                   /* the queue of notifications */
    };
    for (size_t i = 0; i < KS_COUNT(sources); i++)
        if (strcmp(ks_pg_field(failure, PG_DIAG_SOURCE_FILE), sources[i]) == 0)
            return ks_pg_state_is(failure, "54000");
    return false;
}

enum ks_status ks_pg_class(const PGresult *failure)
{
    /* Anything else ended the session, or is libpq's own report that it is gone. */
    if (strcmp(ks_pg_field(failure, PG_DIAG_SEVERITY_NONLOCALIZED), "ERROR") != 0)
        return KS_OUTAGE;
    if (is_exhausted(failure))
        return KS_OUTAGE;
    for (size_t i = 0; i < KS_COUNT(classes); i++)
        if (ks_pg_state_is(failure, classes[i].prefix))
            return classes[i].status;
    return KS_FAULT;
}

bool ks_pg_table_is_gone(const PGresult *failure)
{
    return ks_pg_state_is(failure, "42P01") || ks_pg_state_is(failure, "3F000");
}

/* A constraint's message has only names. Any other may quote a value, in whatever way. */
static const char *without_values(struct ks_arena *arena, const PGresult *failure,
                                  const char *message)
{
    if (ks_pg_state_is(failure, "23") && *ks_pg_field(failure, PG_DIAG_SCHEMA_NAME))
        return message;
    return ks_format(arena, "%s refused it: " KS_HIDDEN,
                     ks_pg_state_is(failure, "P0001") ? "a trigger" : "the database");
}

const char *ks_pg_explanation(struct ks_arena *arena, const PGresult *failure, bool discreet)
{
    const char *state = ks_pg_field(failure, PG_DIAG_SQLSTATE);
    if (!*state)
        return ks_pg_one_line(arena, PQresultErrorMessage(failure));
    const char *message = ks_pg_field(failure, PG_DIAG_MESSAGE_PRIMARY);
    const char *detail = ks_pg_field(failure, PG_DIAG_MESSAGE_DETAIL);
    if (discreet && ks_pg_class(failure) == KS_REFUSED) {
        message = without_values(arena, failure, message);
        detail = "";
    }
    /* For NOT NULL and CHECK the detail is the whole row, which does not belong in a log. */
    if (!*detail || ks_pg_state_is(failure, "23502") || ks_pg_state_is(failure, "23514"))
        return ks_format(arena, "%s (SQLSTATE %s)", message, state);
    return ks_format(arena, "%s: %s (SQLSTATE %s)", message, detail, state);
}

const char *ks_pg_one_line(struct ks_arena *arena, const char *message)
{
    static const char location[] = "LOCATION:";
    struct ks_buffer line = {0};
    while (*(message += strspn(message, " \t\n"))) {
        size_t size = strcspn(message, "\n");
        if (strncmp(message, location, sizeof location - 1) != 0) {
            ks_puts(&line, ks_buffer_size(&line) ? " " : "");
            ks_put(&line, message, size);
        }
        message += size;
    }
    return ks_buffer_finish(&line, arena);
}
