/* An id in front of a record does not say whether it is a global id or a content id, and the same
 * number is often both, of different schemas. Unless the spec settles that, the id is read as its
 * serializer writes it by default, but only where the other reading is ruled out. That the registry
 * does not know the other is no proof, since versions can be deleted. */
#include <inttypes.h>
#include <string.h>

#include "runtime/base/settings.h"
#include "runtime/base/try.h"
#include "runtime/registry/apicurio/apicurio.h"

static struct ks_apicurio_id other_reading(struct ks_apicurio_id id)
{
    id.type = id.type == KS_GLOBAL_ID ? KS_CONTENT_ID : KS_GLOBAL_ID;
    return id;
}

static enum ks_status refuse_doubtful(struct ks_apicurio_id id, struct ks_error *error)
{
    return ks_fail(error, KS_REFUSED,
                   "schema id %" PRId64 " may be a global id or a content id: set `id_type: "
                   "global` or `id_type: content` in source.registry, as its producer's "
                   "apicurio.registry.use-id has it (by default global in version 2, and content "
                   "in 3)",
                   id.number);
}

static enum ks_status find_version(struct ks_apicurio *s, struct ks_strings subjects,
                                   struct ks_apicurio_id id, const struct ks_apicurio_version **out)
{
    *out = NULL;
    ks_each(subject, &subjects) {
        struct ks_apicurio_versions versions;
        KS_TRY(ks_apicurio_list(s, *subject, &versions));
        ks_each(version, &versions)
            if (version->ids[id.type] == id.number) {
                *out = version;
                return KS_OK;
            }
    }
    return KS_OK;
}

/* A topic that was copied or renamed carries the ids of another artifact. */
static enum ks_status look_elsewhere(struct ks_apicurio *s, struct ks_lookup *lookup,
                                     struct ks_apicurio_id id, struct ks_schema **out)
{
    int64_t patience = ks_lookup_patience(lookup);
    KS_TRY(ks_apicurio_fetch_id(s, id, patience, out));
    if (!*out)
        ks_lookup_waited(lookup, patience);
    return KS_OK;
}

/* For an id whose other reading is in none of the topic's artifacts. It may have been, until its
 * version was deleted: its global id is then gone, but its text may live on elsewhere. Nor is it
 * ruled out by being another artifact's, since the records may have been copied from there. */
static enum ks_status rule_out_other(struct ks_apicurio *s, const struct ks_lookup *lookup,
                                     struct ks_apicurio_id id, const struct ks_schema *found,
                                     struct ks_error *error)
{
    struct ks_schema *other;
    enum ks_status status = ks_apicurio_fetch_id(s, other_reading(id), 0, &other);
    if (status == KS_REFUSED || (other && strcmp(other->format, lookup->format) != 0))
        return KS_OK;
    KS_TRY(status);
    if (!found || !other)
        return found || other ? refuse_doubtful(id, error) : KS_OK;
    return strcmp(other->fingerprint, found->fingerprint) == 0 ? KS_OK : refuse_doubtful(id, error);
}

static enum ks_status look_up(struct ks_apicurio *s, struct ks_lookup *lookup,
                              struct ks_apicurio_id id, struct ks_strings subjects,
                              struct ks_schema **out, struct ks_error *error)
{
    struct ks_settings settings = {lookup->settings, s->session.arena, KS_OK, error};
    const char *type = ks_setting_text(&settings, "source.registry.id_type");
    if (id.is_assumed && type && strcmp(type, "auto") != 0)
        id = (struct ks_apicurio_id){id.number,
                                     strcmp(type, "global") == 0 ? KS_GLOBAL_ID : KS_CONTENT_ID,
                                     .is_assumed = false};

    const struct ks_apicurio_version *own, *other = NULL;
    KS_TRY(find_version(s, subjects, id, &own));
    if (id.is_assumed)
        KS_TRY(find_version(s, subjects, other_reading(id), &other));
    if (other && (!own || own->ids[KS_CONTENT_ID] != other->ids[KS_CONTENT_ID]))
        return refuse_doubtful(id, error);
    KS_TRY(own ? ks_apicurio_fetch_version(s, own, out) : look_elsewhere(s, lookup, id, out));
    return id.is_assumed && !other ? rule_out_other(s, lookup, id, *out, error) : KS_OK;
}

enum ks_status ks_apicurio_schema(struct ks_lookup *lookup, const struct ks_schema_tag *tag,
                                  struct ks_strings subjects, struct ks_arena *arena,
                                  const struct ks_schema **out, struct ks_error *error)
{
    struct ks_apicurio s;
    struct ks_schema *found = NULL;
    enum ks_status status = ks_apicurio_open(&s, lookup->settings, arena, error);
    if (!status)
        status = look_up(&s, lookup, ks_apicurio_id_of(tag), subjects, &found, error);
    ks_http_close(s.session.http);
    *out = status ? NULL : found;
    return status;
}
