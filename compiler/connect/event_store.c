/* The event-store sink: each record whole, as JSON, beside a few columns extracted from it. */
#include <string.h>

#include "compiler/connect/jdbc.h"
#include "compiler/connect/predicates.h"
#include "compiler/connect/variables.h"

struct store {
    struct importer *im;
    struct config converter;
    bool is_avro;
    enum letter_case letters; /* of the converter's fields */
};

static enum letter_case case_of(struct config config)
{
    return config_flag(config, "uppercase", true) ? CASE_UPPER : CASE_LOWER;
}

/* The sink respells columns in any case, but transforms have to find them by name. */
static const char *field_name(const struct store *store, const char *column)
{
    struct importer *im = store->im;
    const char *folded = import_fold(im, column, store->letters);
    ks_each(entry, &im->config.table->entries)
        if (config_after((*entry)->name, "transforms.") && strstr((*entry)->value, folded))
            return folded;
    return column;
}

static void import_rule(const struct store *store, struct draft *route, const char *schema)
{
    struct importer *im = store->im;
    struct config rules = config_within(config_within(store->converter, "json"), schema);
    struct entries rest = config_rest(rules);
    if (rest.count != 1)
        config_refuse(store->converter, "schema.names", "lists %s, which has %zu rules", schema,
                      rest.count)
            ->help = "each needs exactly one value.converter.json.<schema>.<path>";
    ks_each(rule, &rest) {
        const char *name = config_name(rules, *rule), *value = config_text(rules, name, "");
        const char *path = predicate_path(im, name);
        draft_text(route, "when",
                   strcmp(value, "true") == 0 ? ks_format(im->arena, "has(%s)", path)
                                              : ks_format(im->arena, "CAST(%s AS string) = %s",
                                                          path, predicate_string(im, value)));
    }
}

/* The converter made a string of every column. */
static void import_columns(const struct store *store, struct draft *route, const char *schema)
{
    struct importer *im = store->im;
    struct config paths = config_within(store->converter, schema);
    struct draft *extract = draft_map(route, "extract");
    struct entries rest = config_rest(paths);
    ks_each(entry, &rest) {
        const char *name = config_name(paths, *entry), *path = predicate_path(im, name);
        const char *column = variables_escape(im, field_name(store, config_required(paths, name)));
        if (draft_find(extract, column))
            config_refuse(paths, name, "fills %s, as another field does", column)->help =
                "to take the first that is not null, write COALESCE(a, b)";
        else
            draft_text(extract, column,
                       store->is_avro ? ks_format(im->arena, "CAST(%s AS string)", path) : path);
    }
}

static void import_routes(const struct store *store)
{
    struct importer *im = store->im;
    struct ks_strings schemas =
        config_split(im->arena, config_required(store->converter, "schema.names"), ",");
    ks_each(schema, &schemas) {
        struct draft *route = draft_map(im->routes, NULL);
        draft_text(route, "name", variables_escape(im, *schema));
        if (store->is_avro)
            draft_text(route, "record", variables_escape(im, *schema));
        else
            import_rule(store, route, *schema);
        import_columns(store, route, *schema);
    }
    if (store->is_avro)
        import_needless(im, store->converter, CHOICES("json."));
    else
        draft_note(im->routes, "Differs: the first route that fits wins, a missing parent gives "
                               "NULL, and an array's first item takes [0].");
}

static bool import_names(struct importer *im, struct draft *parent, const char *key,
                         const char *option)
{
    struct ks_strings names = variables_escape_all(im, config_list(im->config, option));
    if (names.count)
        draft_texts(parent ? parent : draft_map(im->sink, "indexing"), key, &names);
    return names.count > 0;
}

static void import_keys(struct importer *im)
{
    if (jdbc_import_mode(im))
        import_names(im, im->sink, "keys", "upsert.keys");
    if (jdbc_import_tombstones(im, "error"))
        import_names(im, im->sink, "delete_keys", "delete.keys");
    import_needless(im, im->config, CHOICES("upsert.keys", "delete.keys"));
}

static void import_indexing(struct importer *im)
{
    if (import_names(im, NULL, "distribute", "distributionattributes"))
        draft_number(draft_map(im->sink, "indexing"), "partitions",
                     config_count(im->config, "partitions", 10));
    import_names(im, NULL, "cluster", "clusteredattributes");
    import_names(im, NULL, "zonemap", "zonemapattributes");
}

static void import_payload(const struct store *store)
{
    struct importer *im = store->im;
    draft_text(im->sink, "payload",
               variables_escape(im, config_text(store->converter, "payload.field.name", "event")));
    if (config_flag(store->converter, "includenamespace", false) && store->is_avro)
        draft_true(im->sink, "payload_namespaces");
    if (config_flag(store->converter, "allownonindexed", false))
        draft_true(im->sink, "allow_missing");
    if (config_flag(im->config, "coordinates.enabled", false))
        draft_note(draft_true(im->sink, "coordinates"),
                   "Differs: connect_timestamp_type is not filled, so it has to allow NULL.");
}

void import_event_store_sink(struct importer *im)
{
    struct store store = {im, .converter = config_within(im->config, "value.converter")};
    config_required(store.converter, "input.format");
    store.is_avro = config_choice(store.converter, "input.format", CHOICES("json", "avro"));
    store.letters = case_of(store.converter);
    im->value_format = store.is_avro ? "avro" : "json";

    jdbc_import_table(im, case_of(im->config));
    import_keys(im);
    import_payload(&store);
    import_routes(&store);
    import_indexing(im);
    jdbc_import_rest(im);
    import_needless(
        im, im->config,
        CHOICES("partitions", "pk.mode", "pk.fields", "fields.whitelist", "db.encoding"));
}
