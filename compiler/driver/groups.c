#include "compiler/driver/groups.h"

#include "compiler/driver/files.h"
#include "runtime/base/variable.h"

/* Such a group is named by whoever deploys the spec, who can give each another. */
static bool is_left_to_deployment(struct ks_arena *arena, const char *group)
{
    struct ks_pieces pieces = ks_variable_split(arena, group);
    return pieces.count == 1 && pieces.items[0].kind != KS_PIECE_TEXT && !pieces.items[0].fallback;
}

void groups_add(struct groups *groups, struct job *job)
{
    struct compilation *c = &job->c;
    const struct spec *spec = job->plan.spec;
    if (is_left_to_deployment(&c->arena, spec->source.group.value))
        return;
    const char *group = job_resolved(job, "source.group", spec->source.group.value);
    const char *brokers = job_resolved(job, "source.brokers", spec->source.brokers.value);
    const char *key = ks_format(&c->arena, "%s\n%s", brokers, group);

    const char *earlier = ks_map_find(&groups->specs, key);
    if (!earlier)
        ks_map_set(&groups->specs, groups->arena, key, job->path);
    else if (!file_is_same(earlier, job->path))
        diag_help(c,
                  diag_error(c, spec_span(spec, "source.group"), DIAG_SHARED_GROUP,
                             "%s has the group %s too, so each would get only some of the records",
                             earlier, group),
                  "give the one that has not run yet a `source.group` of its own");
}
