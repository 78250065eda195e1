/* The converters of AWS Glue's registry. */
#include "compiler/connect/registries.h"
#include "compiler/connect/variables.h"

static void connect_to(struct importer *im, struct config options)
{
    static const char *const identity[][2] = {
        {"region", "region"},
        {"assumeRoleArn", "role_arn"},
        {"assumeRoleSessionName", "session_name"},
    };
    struct draft *glue = draft_map(im->source, "glue");
    const char *name = variables_option(im, options, "registry.name");
    const char *endpoint = variables_option(im, options, "endpoint");
    draft_text(glue, "registry", name ? name : "default-registry");
    if (endpoint)
        draft_text(glue, "url", variables_address(im, "GLUE_URL", endpoint, NULL));
    for (size_t i = 0; i < KS_COUNT(identity); i++) {
        const char *value = variables_option(im, options, identity[i][0]);
        if (value)
            draft_text(draft_map(glue, "aws"), identity[i][1], value);
    }
}

static void name_subjects(struct importer *im, struct config options, const char *name,
                          struct draft *part)
{
    static const char option[] = "schemaNameGenerationClass";
    const char *schema = variables_option(im, options, "schemaName");
    if (schema)
        draft_text(part, "subjects", schema);
    else if (config_has(options, option))
        registry_refuse_strategy(im, options, option, name, part);
    else
        draft_note(part, "Assumed: the producers name their schemas after the topic. If not, list "
                         "them as `subjects`.");
}

const struct registry_kind glue_registry = {
    .package = "com.amazonaws.services.schemaregistry.kafkaconnect.",
    .framing = "glue",
    .address = "registry.name",
    .connect = connect_to,
    .name_subjects = name_subjects,
    .connection =
        CHOICES("registry.name", "endpoint", "region", "assumeRoleArn", "assumeRoleSessionName"),
    .needless = CHOICES("avroRecordType", "protobufMessageType", "dataFormat", "compression",
                        "compatibility", "description", "tags", "metadata", "userAgentApp",
                        "schemaAutoRegistrationEnabled", "schemaNameGenerationClass", "cacheSize",
                        "timeToLiveMillis"),
};
