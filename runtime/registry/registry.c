/* Chooses the kind of registry, and passes each call on to it. */
#include "runtime/registry/registry.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/base/settings.h"
#include "runtime/registry/kind.h"

extern const struct ks_registry_kind ks_confluent_registry, ks_apicurio_registry, ks_glue_registry;

static const struct ks_registry_kind *const kinds[] = {&ks_confluent_registry,
                                                       &ks_apicurio_registry, &ks_glue_registry};

struct ks_registry {
    const struct ks_setting *settings;
    const struct ks_registry_kind *kind;
};

const struct ks_registry_kind *ks_registry_kind(const char *framing)
{
    for (size_t i = 0; framing && i < KS_COUNT(kinds); i++)
        if (strcmp(kinds[i]->framing, framing) == 0)
            return kinds[i];
    return kinds[0];
}

/* A part that has no use for a registry is left with the default framing. */
static const struct ks_registry_kind *kind_of_spec(const struct ks_setting *settings)
{
    for (; settings->path; settings++)
        if ((strcmp(settings->path, "source.key.framing") == 0 ||
             strcmp(settings->path, "source.value.framing") == 0) &&
            ks_registry_kind(settings->text) != kinds[0])
            return ks_registry_kind(settings->text);
    return kinds[0];
}

struct ks_registry *ks_registry_open(const struct ks_setting *settings)
{
    struct ks_registry *registry = ks_resize(NULL, sizeof *registry);
    *registry = (struct ks_registry){settings, kind_of_spec(settings)};
    return registry;
}

bool ks_registry_is_named(const struct ks_registry *registry)
{
    struct ks_arena arena = {0};
    struct ks_error unset;
    struct ks_settings settings = {.list = registry->settings, .arena = &arena, .error = &unset};
    const char *address = ks_setting_text(&settings, registry->kind->address);
    bool is_named = settings.status || (address && *address);
    ks_arena_free(&arena);
    return is_named;
}

void ks_registry_close(struct ks_registry *registry)
{
    free(registry);
}

enum ks_status ks_registry_check(struct ks_registry *registry, struct ks_error *error)
{
    return registry->kind->check(registry->settings, error);
}

enum ks_status ks_registry_subjects(struct ks_registry *registry, struct ks_arena *arena,
                                    struct ks_strings *out, struct ks_error *error)
{
    return registry->kind->subjects(registry->settings, arena, out, error);
}

enum ks_status ks_registry_versions(struct ks_registry *registry, const char *subject,
                                    int min_version, struct ks_arena *arena, struct ks_schemas *out,
                                    struct ks_error *error)
{
    return registry->kind->versions(registry->settings, subject, min_version, arena, out, error);
}
