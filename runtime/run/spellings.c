#include "runtime/run/spellings.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/base/map.h"
#include "runtime/catalogue/identifier.h"

struct ks_spellings {
    pthread_mutex_t lock;
    struct ks_arena arena;
    struct ks_strings topics;
    struct ks_map known_topics;
    size_t respelled;              /* how many of the topics are in the next map */
    struct ks_map namesakes;       /* lists of topics, by their respelled name */
    struct ks_map first_spellings; /* by the respelled name */
};

struct ks_spellings *ks_spellings_open(void)
{
    struct ks_spellings *spellings = ks_resize(NULL, sizeof *spellings);
    *spellings = (struct ks_spellings){.lock = PTHREAD_MUTEX_INITIALIZER};
    return spellings;
}

void ks_spellings_close(struct ks_spellings *spellings)
{
    if (spellings)
        ks_arena_free(&spellings->arena);
    free(spellings);
}

void ks_spellings_add_topic(struct ks_spellings *spellings, const char *topic)
{
    pthread_mutex_lock(&spellings->lock);
    if (!ks_map_find(&spellings->known_topics, topic)) {
        topic = ks_strdup(&spellings->arena, topic);
        ks_push(&spellings->arena, &spellings->topics, topic);
        ks_map_set(&spellings->known_topics, &spellings->arena, topic, topic);
    }
    pthread_mutex_unlock(&spellings->lock);
}

static bool names_topic(const char *name)
{
    return name && strstr(name, "${topic}");
}

/* A slash keeps the schema apart: no style changes it. */
static const char *spelling_for(struct ks_settings *settings, const struct ks_table *table,
                                const char *topic)
{
    const char *name = ks_setting_expand(settings, "sink.table", table->name, topic);
    if (!table->schema)
        return name;
    return ks_format(settings->arena, "%s/%s",
                     ks_setting_expand(settings, "sink.schema", table->schema, topic), name);
}

/* It may be idle, or another copy's, and so never show in this one's tables. */
static const char *rival_among_topics(struct ks_spellings *spellings, struct ks_arena *arena,
                                      const char *style, const char *topic)
{
    while (spellings->respelled < spellings->topics.count) {
        const char *other = spellings->topics.items[spellings->respelled++];
        const char *name = ks_respell(arena, style, other);
        struct ks_strings *list = ks_map_find(&spellings->namesakes, name);
        if (!list) {
            list = ks_new(&spellings->arena, struct ks_strings);
            ks_map_set(&spellings->namesakes, &spellings->arena, name, list);
        }
        ks_push(&spellings->arena, list, other);
    }
    const struct ks_strings *list =
        ks_map_find(&spellings->namesakes, ks_respell(arena, style, topic));
    if (list)
        ks_each(other, list)
            if (strcmp(*other, topic) != 0)
                return *other;
    return NULL;
}

static const char *rival_among_tables(struct ks_spellings *spellings, const char *name,
                                      const char *spelling)
{
    const char *first = ks_map_find(&spellings->first_spellings, name);
    if (!first)
        ks_map_set(&spellings->first_spellings, &spellings->arena, name,
                   ks_strdup(&spellings->arena, spelling));
    return first && strcmp(first, spelling) != 0 ? first : NULL;
}

void ks_spellings_check(struct ks_spellings *spellings, struct ks_settings *settings,
                        const struct ks_table *table, const char *topic)
{
    const char *style = ks_setting_text(settings, "sink.identifiers");
    if (!style || strcmp(style, "keep") == 0 ||
        !(names_topic(table->name) || names_topic(table->schema)))
        return;
    const char *spelling = spelling_for(settings, table, topic);
    if (settings->status != KS_OK)
        return;

    struct ks_arena arena = {0};
    const char *name = ks_respell(&arena, style, spelling);
    pthread_mutex_lock(&spellings->lock);
    const char *rival =
        table->fixed_topic ? rival_among_topics(spellings, &arena, style, topic) : NULL;
    if (rival)
        spelling = topic;
    else
        rival = rival_among_tables(spellings, name, spelling);
    pthread_mutex_unlock(&spellings->lock);

    if (rival)
        settings->status = ks_fail(settings->error, KS_FAULT,
                                   "under sink.identifiers, \"%s\" and \"%s\" would both be table "
                                   "\"%s\"; %s",
                                   rival, spelling, name, KS_TABLE_CLASH_HELP);
    ks_arena_free(&arena);
}
