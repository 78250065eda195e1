#include "runtime/topics/paths.h"

#include <string.h>

#include "runtime/abi/sql.h"
#include "runtime/base/clock.h"
#include "runtime/base/log.h"
#include "runtime/codecs/json_scan.h"
#include "runtime/source/source.h"

enum {
    ENOUGH_RECORDS = 1000,
    ENOUGH_MILLIS = 60000,
};

struct ks_path_state {
    const char *path;
    bool declared;
    bool missed, found; /* in an object that could have had it */
};

static struct ks_path_state *state_of(struct ks_paths *paths, struct ks_arena *arena,
                                      const struct ks_path *path)
{
    struct ks_path_state *state = ks_map_find(&paths->by_text, path->path);
    if (!state) {
        state = *ks_push(arena, &paths->all, ks_new(arena, struct ks_path_state));
        *state = (struct ks_path_state){ks_strdup(arena, path->path), .declared = path->declared};
        ks_map_set(&paths->by_text, arena, path->path, state);
    }
    return state;
}

static void search(struct ks_paths *paths, struct ks_arena *arena, const struct ks_path *list,
                   int parent, struct ks_record *rec, const struct ks_value *object)
{
    for (int i = parent + 1; list[i].path; i++) {
        if (list[i].parent != parent)
            continue;
        struct ks_value name = {.p = (const ks_u8 *)list[i].name, .size = strlen(list[i].name)};
        struct ks_value member = {0};
        struct ks_path_state *state = state_of(paths, arena, &list[i]);
        bool has_children = list[i + 1].path && list[i + 1].parent == i;
        if ((state->found && !has_children) || !ks_json_find_member(rec, &member, object, &name))
            continue;
        state->found |= member.null != KS_ABSENT;
        state->missed |= member.null == KS_ABSENT;
        if (!member.null)
            search(paths, arena, list, i, rec, &member);
    }
}

/* A few records prove little against a member that the spec has taken the trouble to declare. */
static void report(struct ks_paths *paths, const char *topic)
{
    ks_each(each, &paths->all) {
        const struct ks_path_state *state = *each;
        if (state->missed && !state->found &&
            (!state->declared || paths->records == ENOUGH_RECORDS))
            ks_log(KS_WARN,
                   "the spec reads %s, which no record of topic %s has had (%d so far): check its "
                   "spelling",
                   state->path, topic, paths->records);
    }
    paths->is_done = true;
}

void ks_paths_watch(struct ks_paths *paths, struct ks_arena *arena, const struct ks_path *list,
                    struct ks_record *rec)
{
    const ks_u8 *end = rec->value.p + rec->value.size;
    const ks_u8 *start = ks_json_skip_preamble(rec->value.p, end);
    search(paths, arena, list, -1, rec,
           &(struct ks_value){.p = start, .size = (size_t)(end - start)});

    if (!paths->records++)
        paths->since = ks_now_millis();
    if (paths->records == ENOUGH_RECORDS || ks_now_millis() - paths->since > ENOUGH_MILLIS)
        report(paths, rec->message->topic);
}

void ks_paths_finish(struct ks_paths *paths, const char *topic)
{
    if (!paths->is_done)
        report(paths, topic);
}
