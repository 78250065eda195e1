/* The result of `kspec verify`, as text or as one JSON object. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "runtime/base/output.h"
#include "runtime/base/printable.h"
#include "runtime/verify/verification.h"

struct words {
    const char *code, *text;
};

static const struct words doubts[KS_DOUBTS] = {
    [KS_DOUBT_EXPIRED] = {"expired", "which records that have expired may have written"},
    [KS_DOUBT_COMPACTED] = {"compacted", "which records that compaction removed may have written"},
    [KS_DOUBT_OTHER_TOPICS] = {"other_topics", "which other topics may have written"},
    [KS_DOUBT_ONLY_UPDATED] = {"only_updated", "which no record updates"},
    [KS_DOUBT_CLOCK] = {"clock", "for which now() decides what is written"},
    [KS_DOUBT_SIZE] = {"size", "which have too many writes or too little to tell them apart"},
    [KS_DOUBT_ORDER] = {"order", "whose records have no certain order"},
    [KS_DOUBT_COLLATION] = {"collation", "whose keys the database may take for one"},
    [KS_DOUBT_LETTERS] = {"letters", "some of whose dead letters may have been replayed"},
    [KS_DOUBT_CASCADE] = {"cascade", "which a foreign key's action may have reached"},
    [KS_DOUBT_KEY_CHANGE] = {"key_change", "which may have kept a value from their former key"},
    [KS_DOUBT_UNIQUE] = {"unique", "which another unique constraint may have kept out"},
};

static const struct words omissions[] = {
    [KS_OMITS_UNFILLED] = {"unfilled", "which the spec does not fill"},
    [KS_OMITS_CLOCK] = {"clock", "which comes from now()"},
    [KS_OMITS_STAMPED] = {"trigger", "which a trigger sets"},
    [KS_OMITS_IGNORED] = {"ignored", "as --ignore asks"},
    [KS_OMITS_DEFAULTS] = {"default", "in the rows where it has its default"},
};

static const char *plural(int64_t count)
{
    return count == 1 ? "" : "s";
}

static int64_t sum(const int64_t *numbers, int count)
{
    int64_t total = 0;
    while (count--)
        total += *numbers++;
    return total;
}

static int compare_texts(const void *a, const void *b)
{
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

static int compare_tables(const void *first, const void *second)
{
    const struct ks_verified_table *a = *(void *const *)first, *b = *(void *const *)second;
    int order = strcmp(a->schema ? a->schema : "", b->schema ? b->schema : "");
    return order ? order : strverscmp(a->name, b->name);
}

/* Even if no row is in doubt, those that the lost records made may all be missing. */
static bool is_in_doubt(const struct ks_verified_table *table, enum ks_doubt doubt)
{
    bool loses_rows =
        doubt == KS_DOUBT_EXPIRED || (doubt == KS_DOUBT_COMPACTED && !table->follows_keys);
    return table->unjudged[doubt] || (loses_rows && table->doubts & 1U << doubt);
}

struct totals {
    int64_t different, missing, missed_tables, unread;
    bool has_doubts;
};

static struct totals finish_tables(struct ks_verification *v)
{
    struct totals totals = {0};
    ks_each(range, &v->ranges) /* a whole table may have gone with its records */
        totals.has_doubts |= (*range)->start && (*range)->stored;
    if (v->tables.count)
        qsort((void *)v->tables.items, v->tables.count, sizeof(void *), compare_tables);
    ks_each(each, &v->tables) {
        struct ks_verified_table *table = *each;
        if (table->named.count)
            qsort((void *)table->named.items, table->named.count, sizeof(void *), compare_texts);
        ks_each(column, &table->columns)
            if (column->has_default)
                ks_push(&v->arena, &table->omitted, {column->name, KS_OMITS_DEFAULTS});
        totals.different += sum(table->different, KS_DIFFERENCES);
        totals.missing += table->different[KS_MISSING] + table->different[KS_CHANGED];
        for (int i = 0; i < KS_DOUBTS; i++)
            totals.has_doubts |= is_in_doubt(table, i);
        totals.missed_tables += !table->live;
    }
    ks_each(each, &v->ranges) {
        const struct ks_range *range = *each;
        totals.has_doubts |= range->start && range->stored; /* even if no table is left */
        totals.unread += MAX(range->partition.log_end - MAX(range->start, range->stored), 0);
    }
    return totals;
}

static const char *verdict_of(const struct totals *totals)
{
    return totals->different || totals->missed_tables ? "different"
           : totals->has_doubts                       ? "incomplete"
                                                      : "equal";
}

static void put_table_as_text(struct ks_verification *v, const struct ks_verified_table *table,
                              struct ks_buffer *out)
{
    struct ks_arena *arena = &v->arena;
    struct ks_destination name = {table->schema, table->name};
    ks_puts(out, ks_printable(arena, ks_destination_label(v->run, name, arena)));
    if (!table->live) {
        ks_puts(out, ": it does not exist, and records have rows for it\n");
        return;
    }
    ks_printf(out, ": %" PRId64 " row%s equal", table->equal, plural(table->equal));
    bool has_more = false;
    for (int i = 0; i < KS_DIFFERENCES; i++) {
        if (table->different[i])
            ks_printf(out, ", %" PRId64 " %s", table->different[i], ks_difference_names[i]);
        has_more |= table->different[i] > table->named_counts[i] &&
                    table->named_counts[i] == v->run->options.verify.shown;
    }
    ks_putc(out, '\n');
    ks_each(line, &table->named)
        ks_printf(out, "%s\n", *line);
    if (has_more)
        ks_puts(out, "  ... and more, which a higher --limit names\n");
    for (int i = 0; i < KS_DOUBTS; i++)
        if (table->unjudged[i])
            ks_printf(out, "  not judged: %" PRId64 " row%s, %s\n", table->unjudged[i],
                      plural(table->unjudged[i]), doubts[i].text);
        else if (is_in_doubt(table, i))
            ks_printf(out, "  not judged: whether rows are missing, %s\n", doubts[i].text);
    ks_each(column, &table->omitted)
        ks_printf(out, "  not compared: column \"%s\", %s\n", ks_printable(arena, column->name),
                  omissions[column->why].text);
}

static void put_text(struct ks_verification *v, const struct totals *totals, struct ks_buffer *out)
{
    ks_each(table, &v->tables)
        put_table_as_text(v, *table, out);
    ks_printf(out, "%s, after %" PRId64 " record%s", verdict_of(totals), v->records,
              plural(v->records));
    if (v->letters)
        ks_printf(out, ", %" PRId64 " with a dead letter", v->letters);
    if (v->bad_records)
        ks_printf(out, ", %" PRId64 " bad", v->bad_records);
    if (totals->unread)
        ks_printf(out, "; the pipeline has %" PRId64 " more offset%s to read", totals->unread,
                  plural(totals->unread));
    ks_putc(out, '\n');
}

static void put_separator(struct ks_buffer *out)
{
    if (out->at[-1] != '[')
        ks_putc(out, ',');
}

static void put_table_as_json(const struct ks_verified_table *table, struct ks_buffer *out)
{
    const char *schema = table->live ? table->live->schema : table->schema;
    ks_puts(out, "{\"schema\":");
    (schema ? ks_put_printable_json : ks_puts)(out, schema ? schema : "null");
    ks_puts(out, ",\"table\":");
    ks_put_printable_json(out, table->name);
    ks_printf(out, ",\"exists\":%s,\"equal\":%" PRId64, table->live ? "true" : "false",
              table->equal);
    for (int i = 0; i < KS_DIFFERENCES; i++)
        ks_printf(out, ",\"%s\":%" PRId64, ks_difference_names[i], table->different[i]);
    ks_puts(out, ",\"rows\":[");
    ks_each(row, &table->named) {
        put_separator(out);
        ks_puts(out, *row);
    }
    ks_puts(out, "],\"not_judged\":[");
    for (int i = 0; i < KS_DOUBTS; i++)
        if (is_in_doubt(table, i)) {
            put_separator(out);
            ks_printf(out, "{\"reason\":\"%s\",\"rows\":%" PRId64 "}", doubts[i].code,
                      table->unjudged[i]);
        }
    ks_puts(out, "],\"not_compared\":[");
    ks_each(column, &table->omitted) {
        put_separator(out);
        ks_printf(out, "{\"reason\":\"%s\",\"column\":", omissions[column->why].code);
        ks_put_printable_json(out, column->name);
        ks_putc(out, '}');
    }
    ks_puts(out, "]}");
}

static void put_json(struct ks_verification *v, const struct totals *totals, struct ks_buffer *out)
{
    ks_printf(out,
              "{\"verdict\":\"%s\",\"records\":%" PRId64 ",\"dead_letters\":%" PRId64
              ",\"bad_records\":%" PRId64 ",\"unread\":%" PRId64 ",\"partitions\":[",
              verdict_of(totals), v->records, v->letters, v->bad_records, totals->unread);
    ks_each(range, &v->ranges) {
        const struct ks_position *position = &(*range)->partition.position;
        put_separator(out);
        ks_puts(out, "{\"topic\":");
        ks_put_printable_json(out, position->topic);
        ks_printf(out, ",\"partition\":%d,\"from\":%" PRId64 ",\"to\":%" PRId64 "}",
                  position->partition, MIN((*range)->start, (*range)->stored), (*range)->stored);
    }
    ks_puts(out, "],\"tables\":[");
    ks_each(table, &v->tables) {
        put_separator(out);
        put_table_as_json(*table, out);
    }
    ks_puts(out, "]}\n");
}

/* The ways in which a pipeline leaves records out on purpose, and keeps no note of it. */
static const char *hint(const struct ks_verification *v, const struct totals *totals)
{
    const struct ks_run *run = v->run;
    if (totals->missing && run->start_at_latest && run->options.verify.from == KS_NO_TIME)
        return "; the pipeline began at `start: latest`, and --from TIME leaves out what came "
               "before";
    if (totals->missing && v->skips)
        return "; under `errors: skip`, that includes the records that the database refused";
    return "";
}

enum ks_status ks_report_print(struct ks_verification *v, struct ks_error *error)
{
    struct totals totals = finish_tables(v);
    struct ks_buffer out = {0};
    (v->run->options.json ? put_json : put_text)(v, &totals, &out);
    ks_progress_end();
    fwrite(out.start, 1, ks_buffer_size(&out), stdout);
    ks_buffer_free(&out);
    KS_TRY(ks_flush_output(error));
    if (totals.different)
        return ks_fail(error, KS_FAULT, "%" PRId64 " row%s from what the topics say%s",
                       totals.different, totals.different == 1 ? " differs" : "s differ",
                       hint(v, &totals));
    if (totals.missed_tables)
        return ks_fail(error, KS_FAULT,
                       "a table that the records fill is gone; if that is meant, --from TIME "
                       "leaves out its records");
    return KS_OK;
}
