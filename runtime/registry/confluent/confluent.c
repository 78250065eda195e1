#include "runtime/registry/confluent/confluent.h"

const struct ks_registry_kind ks_confluent_registry = {
    .framing = "confluent",
    .section = "source.registry",
    .address = "source.registry.url",
    .lacks_selector = "no message indexes follow the schema id",
    .unframe = ks_confluent_unframe,
    .id_text = ks_confluent_id_text,
    .schema = ks_confluent_schema,
    .versions = ks_confluent_versions,
    .subjects = ks_confluent_subjects,
    .check = ks_confluent_check,
};
