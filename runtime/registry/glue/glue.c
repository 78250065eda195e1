#include "runtime/registry/glue/glue.h"

const struct ks_registry_kind ks_glue_registry = {
    .framing = "glue",
    .section = "source.glue",
    .address = "source.glue.registry",
    .lacks_selector = "no message index follows the schema id",
    .unframe = ks_glue_unframe,
    .id_text = ks_glue_id_text,
    .schema = ks_glue_schema,
    .versions = ks_glue_versions,
    .subjects = ks_glue_subjects,
    .check = ks_glue_check,
};
