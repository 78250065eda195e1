/* A longer varchar or a new enum label need not change the records' schema, so only a value shows
 * it. Under `evolve: widen`, generated code has such values looked at before it writes them. One
 * that does not fit postpones its record, and the table is evolved to a plan of that one column.
 * Code that was compiled for the narrower type then no longer fits, and is replaced as usual. */
#include "runtime/topics/growth.h"

#include <string.h>

#include "runtime/base/buffer.h"
#include "runtime/codecs/utf8.h"
#include "runtime/topics/decoder.h"

/* NULL in a dry run, and for a value that no column could take. The encoder refuses that. */
static const struct ks_live_table *table_for(const struct ks_decoder *decoder,
                                             const struct ks_value *text)
{
    bool is_text = !memchr(text->p, '\0', text->size) && ks_utf8_valid(text->p, text->size);
    return decoder->target && is_text ? decoder->target->live : NULL;
}

static const char *copy_of(struct ks_decoder *decoder, const void *text, size_t size)
{
    return ks_strndup(&decoder->scratch, text, size);
}

static struct ks_column *postpone(struct ks_decoder *decoder, int column)
{
    decoder->need = KS_NEED_ROOM;
    decoder->needed_write = decoder->target->write;
    decoder->needed_column = decoder->needed_write->table->columns[column];
    return &decoder->needed_column;
}

int ks_need_length(struct ks_record *rec, struct ks_value *out, const struct ks_value *text,
                   int column, int length, const struct ks_value *wider)
{
    struct ks_decoder *decoder = (struct ks_decoder *)rec;
    *out = *text;
    if (text->size <= (size_t)length || !table_for(decoder, text) ||
        ks_utf8_length(text->p, text->size) <= (size_t)length)
        return 1;
    struct ks_column *needed = postpone(decoder, column);
    needed->former_type = needed->type;
    needed->type = copy_of(decoder, wider->p, wider->size);
    return 0;
}

/* The first label after this one in the source's order that the column has; or NULL. */
static const char *next_label(struct ks_decoder *decoder, const struct ks_live_column *live,
                              const char *label, const struct ks_value *order)
{
    char *rest = ks_strndup(&decoder->scratch, order->p, order->size);
    bool is_past = false;
    for (const char *each; (each = strsep(&rest, ","));) {
        if (is_past && !ks_column_lacks_label(live, each, strlen(each)))
            return each;
        is_past |= strcmp(each, label) == 0;
    }
    return NULL;
}

int ks_need_label(struct ks_record *rec, struct ks_value *out, const struct ks_value *text,
                  int column, const struct ks_value *order)
{
    struct ks_decoder *decoder = (struct ks_decoder *)rec;
    const struct ks_live_table *table = text->size ? table_for(decoder, text) : NULL;
    const struct ks_live_column *live =
        table ? ks_live_column(table, decoder->target->write->table->columns[column].name) : NULL;
    *out = *text;
    if (!live || !live->labels.count || !ks_column_lacks_label(live, text->p, text->size) ||
        text->size > decoder->cache.tables.ops->longest_name)
        return 1;
    struct ks_column *needed = postpone(decoder, column);
    needed->new_label = copy_of(decoder, text->p, text->size);
    needed->next_label = next_label(decoder, live, needed->new_label, order);
    return 0;
}

enum ks_status ks_growth_provide(struct ks_decoder *decoder, struct ks_sink *sink,
                                 struct ks_error *error)
{
    struct ks_table plan = *decoder->needed_write->table;
    plan.columns = &decoder->needed_column;
    plan.column_count = 1;
    plan.inserts = 0;
    struct ks_prepared_table found;
    KS_TRY(ks_tables_prepare(&decoder->cache.tables, &decoder->topic->tables, sink, &plan,
                             ks_buffer_text(&decoder->target_topic), false, &found, error));
    return found.difference ? ks_fail(error, KS_FAULT, "%s", found.difference) : KS_OK;
}

/* In a new table, the older rows are those of the versions that lack the column. */
static bool leaves_gaps(const struct ks_table *plan, const struct ks_column *column,
                        const struct ks_live_table *live)
{
    if (!live)
        return column->flags & KS_COLUMN_NO_HISTORY && !(column->flags & KS_COLUMN_ALWAYS);
    return !ks_column_counterpart(column, live) &&
           (column->flags & KS_COLUMN_NO_HISTORY ||
            (plan->is_replica && ks_column_may_be_renamed(plan, column, live)));
}

void ks_growth_advise(const struct ks_table *plan, const struct ks_live_table *live,
                      const char *label)
{
    for (int i = 0; i < plan->column_count; i++)
        if (leaves_gaps(plan, &plan->columns[i], live))
            ks_log(KS_WARN,
                   "column \"%s\" of table %s stays NULL in older rows, since no event says what "
                   "the source gave them; have Debezium take an incremental snapshot of the table",
                   plan->columns[i].name, label);
}
