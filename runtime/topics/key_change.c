/* A table's description does not say who refers to it, as some databases have to open every table
 * to tell. So the sink is asked only when a key changes. */
#include "runtime/topics/key_change.h"

#include "runtime/base/clock.h"
#include "runtime/topics/compare.h"

enum {
    ANSWER_LIFE = 5000 /* milliseconds */
};

/* Asking rolls an open transaction back, so an answer lasts at least until the next commit. */
static bool is_fresh(const struct ks_decoder *decoder, const struct ks_cascade *cascade)
{
    return cascade->asked_at && (cascade->asked_in == decoder->commits ||
                                 ks_now_millis() - cascade->asked_at < ANSWER_LIFE);
}

int ks_key_change_check(struct ks_decoder *decoder)
{
    static const char header[] = "__debezium.newkey";
    struct ks_known_table *table = ks_table_of(decoder->target);
    if (!table || !decoder->cache.tables.ops->find_cascade ||
        !ks_message_header(&decoder->message, header, sizeof header - 1))
        return 1;
    if (!is_fresh(decoder, &table->cascade)) {
        decoder->needed_parent = table;
        decoder->need = KS_NEED_CASCADE;
        return 0;
    }
    if (!table->cascade.child)
        return 1;
    ks_pending_reject(
        decoder->pending, decoder->entry, KS_IN_WRITE, "$key",
        ks_format(&decoder->scratch,
                  "the source changed this key, and deleting the old one would set off ON DELETE "
                  "in table \"%s\"; if the source is PostgreSQL, drop that foreign key, or make "
                  "it DEFERRABLE INITIALLY DEFERRED, without an action; otherwise UPDATE the key "
                  "in table \"%s\" yourself, and let this record become a dead letter",
                  table->cascade.child, table->live->name));
    return 0;
}

enum ks_status ks_key_change_provide(struct ks_decoder *decoder, struct ks_sink *sink,
                                     struct ks_error *error)
{
    struct ks_known_table *table = decoder->needed_parent;
    struct ks_cascade *cascade = &table->cascade;
    const char *child;
    KS_TRY(decoder->cache.tables.ops->find_cascade(sink, table->live, &decoder->scratch, &child,
                                                   error));
    if (!ks_same_text(child, cascade->child))
        cascade->child = child ? ks_strdup(&table->arena, child) : NULL;
    cascade->asked_at = ks_now_millis();
    cascade->asked_in = decoder->commits;
    return KS_OK;
}
