/* Chooses the kind of registry, and passes each call on to it. */
#include "runtime/registry/registry.h"

#include <stdlib.h>

#include "runtime/registry/kind.h"
#include "runtime/registry/subject.h"

extern const struct ks_registry_kind ks_confluent_registry;

struct ks_registry {
    const struct ks_setting *settings;
};

/* No option chooses while there is only one. */
const struct ks_registry_kind *ks_registry_kind(const struct ks_setting *settings)
{
    (void)settings;
    return &ks_confluent_registry;
}

struct ks_registry *ks_registry_open(const struct ks_setting *settings)
{
    struct ks_registry *registry = ks_resize(NULL, sizeof *registry);
    registry->settings = settings;
    return registry;
}

void ks_registry_close(struct ks_registry *registry)
{
    free(registry);
}

enum ks_status ks_registry_check(struct ks_registry *registry, struct ks_error *error)
{
    return ks_registry_kind(registry->settings)->check(registry->settings, error);
}

enum ks_status ks_registry_subjects(struct ks_registry *registry, struct ks_arena *arena,
                                    struct ks_strings *out, struct ks_error *error)
{
    return ks_registry_kind(registry->settings)->subjects(registry->settings, arena, out, error);
}

enum ks_status ks_registry_versions(struct ks_registry *registry, const char *subject,
                                    int min_version, struct ks_arena *arena, struct ks_schemas *out,
                                    struct ks_error *error)
{
    const struct ks_setting *settings = registry->settings;
    return ks_registry_kind(settings)->versions(settings, subject, min_version, arena, out, error);
}

enum ks_status ks_subject_id(const struct ks_setting *settings, const char *subject,
                             const char *schema, uint32_t *id, struct ks_error *error)
{
    return ks_registry_kind(settings)->register_schema(settings, subject, schema, id, error);
}

enum ks_status ks_subject_check(const struct ks_setting *settings, const char *subject,
                                const char *schema, struct ks_arena *arena, const char **objection,
                                struct ks_error *error)
{
    return ks_registry_kind(settings)->check_schema(settings, subject, schema, arena, objection,
                                                    error);
}
