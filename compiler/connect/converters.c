/* Converters, as the formats of key and value. */
#include <string.h>

#include "compiler/connect/registries.h"
#include "compiler/connect/variables.h"

struct converter {
    const char *class_name; /* or its end, after a dot */
    const char *format;
    const struct registry_kind *registry; /* NULL for one of Apache Kafka's own */
    bool has_fields;
};

enum {
    AVRO,
    JSON,
    STRING,
    BYTES,
};

static const struct converter converters[] = {
    [AVRO] = {"AvroConverter", "avro", &confluent_registry, true},
    [JSON] = {"JsonConverter", "connect_json", NULL, true},
    [STRING] = {"StringConverter", .format = "string"},
    [BYTES] = {"ByteArrayConverter", .format = "bytes"},
    {"ProtobufConverter", "protobuf", &confluent_registry, true},
    {"JsonSchemaConverter", "json_schema", &confluent_registry, true},
    {"AvroConverter", "avro", &apicurio_registry, true},
    {"ProtobufConverter", "protobuf", &apicurio_registry, true},
    {"AWSKafkaAvroConverter", "avro", &glue_registry, true},
    {"ProtobufSchemaConverter", "protobuf", &glue_registry, true},
    {"JsonSchemaConverter", "json_schema", &glue_registry, true},
    {"IntegerConverter", .format = "int32"},
    {"LongConverter", .format = "int64"},
    {"FloatConverter", .format = "float32"},
    {"DoubleConverter", .format = "float64"},
};

static const struct converter schemaless = {"JsonConverter", "json", NULL, true};
static const struct converter bare_protobuf = {"com.blueapron.connect.protobuf.ProtobufConverter",
                                               "protobuf", NULL, true};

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
    for (const struct converter *each = converters; each < converters + KS_COUNT(converters);
         each++) {
        const char *package = each->registry ? each->registry->package : "org.apache.kafka.";
        if (strcmp(dot ? dot + 1 : name, each->class_name) == 0 &&
            (!dot || config_after(name, package)))
            return each;
    }
    return NULL;
}

/* Debezium's and Strimzi's workers come set up for JSON, and Confluent's for Avro. A key that fills
 * one column is mostly a string; any other is encoded as the value is. */
static const struct converter *likely_converter(const struct importer *im, const struct part *part,
                                                const struct part *value)
{
    const struct draft *keys = draft_find(im->sink, "keys");
    if (config_has(part->options, "schema.registry.url"))
        return &converters[AVRO];
    if (config_has(part->options, "schemas.enable"))
        return &converters[JSON];
    if (!value)
        return &converters[im->unwraps || im->config.table->cluster ? JSON : AVRO];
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
            ->help = "kspec reads Avro, Protobuf and JSON Schema as Confluent, Apicurio and Glue "
                     "frame them, JSON, strings, bytes and numbers";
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

static void import_registry(struct importer *im, const struct part *part)
{
    variables_scope(im, part->options, part->converter->registry->connection);
    part->converter->registry->connect(im, part->options);
}

/* The value's registry has been imported already. */
static void share_registry(struct importer *im, const struct part *key, const struct part *value)
{
    const struct registry_kind *kind = key->converter->registry;
    const struct entry *its = config_take(key->options, kind->address);
    const struct entry *other = config_take(value->options, kind->address);
    if (kind != value->converter->registry ||
        (its && other && strcmp(its->value, other->value) != 0))
        config_refuse(key->options, kind->address, "is not the value's registry")->help =
            "a spec has one registry; give the key a local `schema` file";
    import_needless(im, key->options, kind->connection);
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
    const struct registry_kind *registry = part->converter->registry;
    struct draft *draft = draft_map(im->source, part->name);
    draft_text(draft, "format", part->converter->format);
    if (part->is_assumed)
        draft_note(draft,
                   "Assumed: the config names no %s. To take the worker's, import with "
                   "--worker FILE.",
                   part->option);
    if (registry && registry->framing)
        draft_text(draft, "framing", registry->framing);
    if (registry)
        registry->name_subjects(im, part->options, part->name, draft);
    if (draft->children.count == 1) {
        draft->children.count = 0;
        draft_text(im->source, part->name, part->converter->format);
    }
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
    const struct registry_kind *registry = part->converter->registry;
    import_needless(im, part->options,
                    registry ? registry->needless : CHOICES("schema.registry.", "basic.auth."));
    import_needless(im, part->options,
                    CHOICES("schemas.enable", "schemas.cache.size", "schemas.cache.config",
                            "decimal.format", "replace.null.with.default", "auto.register.schemas",
                            "use.latest.version", "latest.compatibility.strict",
                            "normalize.schemas", "connect.meta.data",
                            "enhanced.avro.schema.support", "enhanced.protobuf.schema.support",
                            "ignore.default.for.nullables", "plugin.version"));
    if (!registry && part->converter != &bare_protobuf && !im->value_format)
        import_ignored(im, part->options,
                       CHOICES("encoding", "converter.encoding", "deserializer.encoding", "key.",
                               "value.", "schema.content"));
}

void import_converters(struct importer *im)
{
    struct part value = find_part(im, NULL), key = find_part(im, &value);

    /* A key that nothing reads stays bytes, and so needs no schema. */
    bool has_key = im->reads_key || (!key.is_assumed && !key.converter->has_fields);
    bool key_is_registered = has_key && key.converter->registry;
    if (value.converter->registry || key_is_registered)
        import_registry(im, value.converter->registry ? &value : &key);
    if (value.converter->registry && key_is_registered)
        share_registry(im, &key, &value);

    if (has_key)
        import_part(im, &key,
                    im->needs_schema && !im->has_documents && !draft_find(im->sink, "keys"));
    else
        import_needless(im, im->config, CHOICES("key.converter."));
    import_part(im, &value, im->needs_schema && !im->has_documents);
    if (value.converter == &schemaless && im->edits_value && im->paths.count)
        declare_fields(im);
    finish_part(im, &key);
    finish_part(im, &value);
}
