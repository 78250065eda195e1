#include "runtime/registry/apicurio/apicurio.h"

const struct ks_registry_kind ks_apicurio_registry = {
    .framing = "apicurio",
    .section = "source.registry",
    .address = "source.registry.url",
    .lacks_selector = "no name of a message comes with the schema id",
    .unframe = ks_apicurio_unframe,
    .id_text = ks_apicurio_id_text,
    .schema = ks_apicurio_schema,
    .versions = ks_apicurio_versions,
    .subjects = ks_apicurio_subjects,
    .check = ks_apicurio_check,
};
