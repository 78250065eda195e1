/* Converters, as the formats of key and value, and the schema registry that they name. */
#include <string.h>

#include "compiler/connect/variables.h"
#include "runtime/base/buffer.h"

struct converter {
    const char *class_name; /* or its end, after a dot */
    const char *format;
    bool is_registered, has_fields;
};

enum {
    AVRO,
    JSON,
    STRING,
    BYTES,
};

static const struct converter converters[] = {
    [AVRO] = {"AvroConverter", "avro", true, true},
    [JSON] = {"JsonConverter", "connect_json", false, true},
    [STRING] = {"StringConverter", .format = "string"},
    [BYTES] = {"ByteArrayConverter", .format = "bytes"},
    {"ProtobufConverter", "protobuf", true, true},
    {"JsonSchemaConverter", "json_schema", true, true},
    {"IntegerConverter", .format = "int32"},
    {"LongConverter", .format = "int64"},
    {"FloatConverter", .format = "float32"},
    {"DoubleConverter", .format = "float64"},
};

static const struct converter schemaless = {"JsonConverter", "json", false, true};
static const struct converter bare_protobuf = {"com.blueapron.connect.protobuf.ProtobufConverter",
                                               "protobuf", false, true};

/* The key or the value. */
struct part {
    const char *name, *option;
    struct config owner, options; /* the file that names the class, and what it says under that */
    const struct converter *converter;
    bool is_assumed;
};

/* Registries of other makes frame records in other ways. */
static const struct converter *converter_named(const char *name)
{
    const char *dot = strrchr(name, '.');
    if (strcmp(name, bare_protobuf.class_name) == 0)
        return &bare_protobuf;
    if (dot && !config_after(name, "org.apache.kafka.") && !config_after(name, "io.confluent."))
        return NULL;
    for (size_t i = 0; i < KS_COUNT(converters); i++)
        if (strcmp(dot ? dot + 1 : name, converters[i].class_name) == 0)
            return &converters[i];
    return NULL;
}

/* Debezium's workers come set up for JSON, and Confluent's for Avro. A key that fills one column is
 * mostly a string; any other is encoded as the value is. */
static const struct converter *likely_converter(const struct importer *im, const struct part *part,
                                                const struct part *value)
{
    const struct draft *keys = draft_find(im->sink, "keys");
    if (config_has(part->options, "schema.registry.url"))
        return &converters[AVRO];
    if (config_has(part->options, "schemas.enable"))
        return &converters[JSON];
    if (!value)
        return &converters[im->unwraps ? JSON : AVRO];
    bool has_fields = im->unwraps || (im->needs_schema && (!keys || keys->children.count > 1));
    return has_fields ? value->converter : &converters[STRING];
}

static const struct converter *find_converter(struct importer *im, struct part *part,
                                              const struct part *value)
{
    const char *name = config_text(part->owner, part->option, NULL);
    if (!value && im->value_format)
        return strcmp(im->value_format, "avro") == 0 ? &converters[AVRO] : &schemaless;
    part->is_assumed = !name;
    const struct converter *converter =
        name ? converter_named(name) : likely_converter(im, part, value);
    if (!converter) {
        config_refuse(part->owner, part->option, "%s reads a format that kspec does not", name)
            ->help = "kspec reads Avro, Protobuf and JSON Schema in Confluent's framing, JSON, "
                     "strings, bytes and numbers";
        return &converters[BYTES];
    }
    bool is_json = converter == &converters[JSON];
    return is_json && !config_flag(part->options, "schemas.enable", true) ? &schemaless : converter;
}

/* Finds the value, or given that, the key. A converter takes its options from the file that names
 * its class, and from no other. */
static struct part find_part(struct importer *im, const struct part *value)
{
    const char *name = value ? "key" : "value";
    struct part part = {name, ks_format(im->arena, "%s.converter", name), .owner = im->config};
    bool is_built_in = !value && im->value_format;
    if (!is_built_in && !config_has(im->config, part.option) &&
        config_has(im->worker, part.option)) {
        config_take(im->config, part.option);
        import_needless(im, im->config, CHOICES(ks_format(im->arena, "%s.", part.option)));
        part.owner = im->worker;
    }
    part.options = config_within(part.owner, part.option);
    part.converter = find_converter(im, &part, value);
    return part;
}

static void add_login(struct importer *im, struct draft *registry, const char *origin)
{
    draft_text(registry, "user",
               variables_require(im, "SCHEMA_REGISTRY_USER",
                                 ks_format(im->arena, "the user in %s", origin)));
    draft_text(registry, "password",
               variables_require(im, "SCHEMA_REGISTRY_PASSWORD",
                                 ks_format(im->arena, "the password in %s", origin)));
}

static void add_pem_file(struct importer *im, struct draft *registry, struct config options,
                         const char *store, const char *key, const char *variable)
{
    if (config_take(config_within(options, "schema.registry.ssl"), store))
        draft_text(registry, key,
                   variables_require(
                       im, variable,
                       ks_format(im->arena, "a PEM file made from the registry's %s", store)));
}

static void add_credentials(struct importer *im, struct draft *registry, struct config options)
{
    const char *info =
        config_either(options, "basic.auth.user.info", "schema.registry.basic.auth.user.info");
    const char *source = config_either(options, "basic.auth.credentials.source",
                                       "schema.registry.basic.auth.credentials.source");
    bool inherits =
        config_choice(options, source, CHOICES("URL", "USER_INFO", "SASL_INHERIT")) == 2;
    if (config_take(options, info) || inherits)
        add_login(im, registry, inherits ? "sasl.jaas.config" : "basic.auth.user.info");

    config_choice(options, "bearer.auth.credentials.source", CHOICES("STATIC_TOKEN"));
    const struct entry *token = config_take(options, "bearer.auth.token");
    if (token)
        draft_text(registry, "token", variables_secret(im, token, "SCHEMA_REGISTRY_TOKEN"));

    add_pem_file(im, registry, options, "truststore.location", "ca", "SCHEMA_REGISTRY_CA_FILE");
    add_pem_file(im, registry, options, "keystore.location", "cert", "SCHEMA_REGISTRY_CERT_FILE");
    add_pem_file(im, registry, options, "keystore.location", "key", "SCHEMA_REGISTRY_KEY_FILE");
}

/* The listed URLs, with any login moved out of them. A password may hold a comma, so they are told
 * apart by their schemes. */
static const char *registry_urls(struct importer *im, struct draft *registry, const char *urls)
{
    struct ks_buffer out = {0};
    while (*urls) {
        const char *mark = strstr(urls, "://");
        const char *end = mark ? mark + strlen("://") : urls + strlen(urls);
        const char *at = memrchr(urls, '@', (size_t)(end - urls));
        if (at) {
            add_login(im, registry, "schema.registry.url");
            urls = at + 1;
        }
        ks_put(&out, urls, (size_t)(end - urls));
        urls = end;
    }
    return variables_translate(im, ks_buffer_finish(&out, im->arena));
}

static void import_registry(struct importer *im, struct config options)
{
    struct draft *registry = draft_map(im->source, "registry");
    struct draft *url = draft_text(registry, "url", "");
    const struct entry *urls = config_take(options, "schema.registry.url");
    url->text = variables_address(im, "SCHEMA_REGISTRY_URL",
                                  urls ? registry_urls(im, registry, urls->value) : NULL,
                                  "the converter's schema.registry.url");
    add_credentials(im, registry, options);
    if (registry->children.count == 1) {
        registry->children.count = 0;
        draft_text(im->source, "registry", url->text);
    }
}

/* The value's registry has been imported already. */
static void share_registry(struct importer *im, const struct part *key, const struct part *value)
{
    const struct entry *its = config_take(key->options, "schema.registry.url");
    const struct entry *other = config_take(value->options, "schema.registry.url");
    if (its && other && strcmp(its->value, other->value) != 0)
        config_refuse(key->options, "schema.registry.url", "is not the value's registry")->help =
            "a spec has one registry; give the key a local `schema` file";
    import_needless(im, key->options, CHOICES("basic.auth.", "bearer.auth.", "schema.registry."));
}

/* NULL for the default. */
static const char *import_strategy(struct importer *im, const struct part *part)
{
    const char *option = ks_format(im->arena, "%s.subject.name.strategy", part->name);
    const char *name = config_text(part->options, option, "TopicNameStrategy");
    const char *simple = strrchr(name, '.') ? strrchr(name, '.') + 1 : name;
    if (strcmp(simple, "TopicNameStrategy") == 0)
        return NULL;
    if (strcmp(simple, "TopicRecordNameStrategy") == 0)
        return "topic_record";
    if (strcmp(simple, "RecordNameStrategy") == 0 && im->routes->children.count &&
        strcmp(part->name, "value") == 0)
        return "record";
    diag_help(
        im->c,
        config_refuse(part->options, option, "%s does not say which subjects are read", simple),
        "list them, as in `%s: {format: %s, subjects: [com.example.Order]}`", part->name,
        part->converter->format);
    return NULL;
}

/* The converter names a Java class, which was generated from a file that only the user has. */
static void import_bare_protobuf(struct importer *im, const struct part *part)
{
    const char *class_name = config_text(part->options, "protoClassName", "Message");
    const char *message = class_name + strlen(class_name);
    while (message > class_name && !strchr(".$", message[-1]))
        message--;
    struct draft *draft = draft_map(im->source, part->name);
    draft_text(draft, "format", bare_protobuf.format);
    draft_text(draft, "framing", "none");
    draft_text(draft, "message", variables_escape(im, message));
    draft_note(draft_text(draft, "schema", ks_format(im->arena, "%s.proto", part->name)),
               "Put the .proto file of that message beside the spec, under this name.");
}

static void import_part(struct importer *im, const struct part *part, bool needs_fields)
{
    if (part->converter == &bare_protobuf) {
        import_bare_protobuf(im, part);
        return;
    }
    const char *format = part->converter->format;
    const char *strategy = part->converter->is_registered ? import_strategy(im, part) : NULL;
    struct draft *draft =
        strategy ? draft_map(im->source, part->name) : draft_text(im->source, part->name, format);
    if (strategy) {
        draft_text(draft, "format", format);
        draft_text(draft, "strategy", strategy);
    }
    if (part->is_assumed)
        draft_note(draft,
                   "Assumed: the config names no %s. To take the worker's, import with "
                   "--worker FILE.",
                   part->option);
    if (part->converter->is_registered && config_flag(part->options, "use.latest.version", false))
        draft_note(draft,
                   "Differs: with use.latest.version, Connect read every record as the latest "
                   "schema has it. kspec reads each by its own, so an old record still writes "
                   "a field that the latest lacks, unless replace_field excludes it.");
    if (needs_fields && part->converter == &schemaless)
        diag_help(im->c,
                  config_refuse(part->options, "schemas.enable",
                                "is false, so nothing says which columns there are"),
                  "name them, as in `%s: {format: json, fields: {id: int64}}`", part->name);
}

/* kspec's transforms have to know the fields of schemaless JSON. Those that the sink reads will do,
 * unless a transform made them. */
static void declare_fields(struct importer *im)
{
    struct draft *value = draft_map(im->source, "value");
    draft_text(value, "format", schemaless.format);
    if (im->renames_fields)
        config_refuse(im->config, "transforms", "reshape JSON that has no schema")->help =
            "declare the fields that they read, as in `value: {format: json, fields: {id: int64}}`";
    else
        ks_each(path, &im->paths)
            draft_text(draft_map(value, "fields"), *path, "json");
}

static void finish_part(struct importer *im, const struct part *part)
{
    if (!part->converter->is_registered)
        import_needless(im, part->options, CHOICES("schema.registry.", "basic.auth."));
    import_needless(
        im, part->options,
        CHOICES("schemas.enable", "schemas.cache.size", "schemas.cache.config", "decimal.format",
                "replace.null.with.default", "auto.register.schemas", "use.latest.version",
                "latest.compatibility.strict", "normalize.schemas", "connect.meta.data",
                "enhanced.avro.schema.support", "enhanced.protobuf.schema.support",
                "ignore.default.for.nullables", "schema.registry.ssl.", "plugin.version"));
}

void import_converters(struct importer *im)
{
    struct part value = find_part(im, NULL), key = find_part(im, &value);

    /* A key that nothing reads stays bytes, and so needs no schema. */
    bool has_key = im->reads_key || (!key.is_assumed && !key.converter->has_fields);
    bool key_is_registered = has_key && key.converter->is_registered;
    if (value.converter->is_registered || key_is_registered)
        import_registry(im, value.converter->is_registered ? value.options : key.options);
    if (value.converter->is_registered && key_is_registered)
        share_registry(im, &key, &value);

    if (has_key)
        import_part(im, &key, im->needs_schema);
    else
        import_needless(im, im->config, CHOICES("key.converter."));
    import_part(im, &value, im->needs_schema);
    if (value.converter == &schemaless && im->edits_value && im->paths.count)
        declare_fields(im);
    finish_part(im, &key);
    finish_part(im, &value);
}
