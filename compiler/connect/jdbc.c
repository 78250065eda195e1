/* Confluent's and Debezium's JDBC sinks. */
#include "compiler/connect/jdbc.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "compiler/connect/connection.h"
#include "compiler/connect/tables.h"
#include "compiler/connect/variables.h"

void jdbc_set_identifiers(struct importer *im, enum letter_case letters)
{
    if (letters != CASE_KEEP)
        draft_text(im->sink, "identifiers", letters == CASE_LOWER ? "lower" : "upper");
}

void jdbc_import_table(struct importer *im, enum letter_case quoted)
{
    enum letter_case unquoted = connection_import(im, "connection.user", true);
    bool never = config_choice(im->config, "quote.sql.identifiers", CHOICES("always", "never"));
    tables_split_at_dots(im, "table.name.format");
    jdbc_set_identifiers(im, never ? unquoted : quoted);
}

bool jdbc_import_mode(struct importer *im)
{
    static const char *const modes[] = {"insert", "upsert", "update", NULL};
    int mode = config_choice(im->config, "insert.mode", modes);
    draft_text(im->sink, "mode", modes[mode]);
    return mode != 0;
}

bool jdbc_import_tombstones(struct importer *im, const char *otherwise)
{
    bool deletes = config_flag(im->config, "delete.enabled", false);
    if (!im->unwraps)
        draft_text(im->sink, "tombstones", deletes ? "delete" : otherwise);
    /* A tombstone has no value for a transform to make a key of. */
    im->reads_key = im->reads_key || (deletes && !im->unwraps);
    return deletes;
}

/* The key columns that come from the value are kept in any case. */
static void import_projection(struct importer *im, const char *option, const char *as,
                              struct ks_strings keys)
{
    struct ks_strings fields = variables_escape_all(im, config_list(im->config, option));
    if (!fields.count)
        return;
    ks_each(key, &keys)
        ks_push(im->arena, &fields, *key);
    draft_texts(import_step(im, "replace_field"), as, &fields);
}

static bool is_utc(const char *zone)
{
    static const char *const names[] = {"UTC", "Etc/UTC", "GMT", "Etc/GMT", "Z"};
    for (size_t i = 0; i < KS_COUNT(names); i++)
        if (strcasecmp(zone, names[i]) == 0)
            return true;
    return false;
}

bool jdbc_has_zone(const struct importer *im)
{
    const char *name = strstr(config_peek(im->config, "connector.class"), "debezium")
                           ? config_either(im->config, "use.time.zone", "database.time_zone")
                           : "db.timezone";
    return config_has(im->config, name) && !is_utc(config_peek(im->config, name));
}

/* Java also takes an offset, such as GMT+8 or -03:00. The zone Etc/GMT-8 is eight hours ahead. */
static const char *zone_name(struct importer *im, const char *option, const char *zone)
{
    const char *sign = zone + strspn(zone, "GMTUC");
    if (*sign != '+' && *sign != '-')
        return variables_escape(im, zone);
    size_t digits = strspn(sign + 1, "0123456789");
    long hours = strtol(ks_strndup(im->arena, sign + 1, digits > 2 ? 2 : digits), NULL, 10);
    const char *minutes = sign + 1 + (digits > 2 ? 2 : digits);
    if (!digits || minutes[strspn(minutes, ":0")])
        config_refuse(im->config, option, "is an offset that is not of whole hours")->help =
            "set sink.time_zone to a zone that has that offset, such as Asia/Kolkata";
    return hours ? ks_format(im->arena, "Etc/GMT%c%ld", *sign == '+' ? '-' : '+', hours) : "UTC";
}

/* Connect's default is UTC. kspec has none, but needs one only for local times. Returns whether the
 * zone is another. */
static bool import_time_zone(struct importer *im, const char *option, bool has_local_times)
{
    const char *zone = config_text(im->config, option, "UTC");
    if (is_utc(zone)) {
        if (has_local_times || im->parses_times || config_has(im->config, option))
            draft_text(im->sink, "time_zone", "UTC");
        return false;
    }
    draft_text(im->sink, "time_zone", zone_name(im, option, zone));
    if (im->parses_times)
        config_refuse(im->config, option, "shifts the times that TimestampConverter read as UTC")
            ->help =
            "kspec stores such text as it stands; see whether the table's readers expect that";
    return true;
}

static void set_ddl(struct importer *im, bool create, bool evolve)
{
    if (create)
        draft_true(im->sink, "create");
    if (evolve)
        draft_true(im->sink, "evolve");
}

void jdbc_import_ddl(struct importer *im)
{
    bool create = config_flag(im->config, "auto.create", false);
    set_ddl(im, create, config_flag(im->config, "auto.evolve", false));
}

void jdbc_import_zone(struct importer *im, bool shifts_dates)
{
    if (import_time_zone(im, "db.timezone", false))
        draft_note(
            draft_find(im->sink, "time_zone"),
            "Differs: Connect also moved %s into this zone, and kspec keeps them as they are.",
            shifts_dates ? "dates and times of day" : "times of day");
}

void jdbc_import_rest(struct importer *im)
{
    jdbc_import_ddl(im);
    jdbc_import_zone(im,
                     !config_choice(im->config, "date.timezone", CHOICES("DB_TIMEZONE", "UTC")));
    import_needless(im, im->config,
                    CHOICES("batch.size", "max.retries", "retry.backoff.ms", "connection.attempts",
                            "connection.backoff.ms", "table.types", "mssql.use.merge.holdlock",
                            "trim.sensitive.log"));
}

static void import_timestamp_fields(struct importer *im)
{
    static const char *const units[] = {"microseconds", "nanoseconds", NULL};
    int unit = config_choice(im->config, "timestamp.precision.mode", units);
    struct ks_strings fields = config_list(im->config, "timestamp.fields.list");
    ks_each(field, &fields) {
        struct draft *converter = import_step(im, "timestamp_converter");
        draft_text(converter, "field", variables_escape(im, *field));
        draft_text(converter, "target_type", "timestamp");
        draft_text(converter, "unix_precision", units[unit]);
    }
}

void jdbc_note_differences(struct importer *im, bool writes_defaults)
{
    if (writes_defaults)
        draft_note(im->sink,
                   "Differs: a null stays NULL, where Connect wrote the schema's default.");
    if (im->unwraps && !im->has_documents)
        draft_note(
            im->sink,
            "Differs: Debezium's dates and times keep their types, where Connect wrote numbers. "
            "For such a column, which `kspec check --target` finds, add `cast: {field: int64}`.");
}

/* A value that is one string goes into a column of its own name. */
static void import_whole_value(struct importer *im)
{
    static const char option[] = "string.output.value.column.name";
    struct config owner = config_has(im->config, "value.converter") ? im->config : im->worker;
    if (!strstr(config_text(owner, "value.converter", ""), "StringConverter") || im->edits_value ||
        im->unwraps)
        import_needless(im, im->config, CHOICES(option));
    else
        draft_text(import_step(im, "hoist_field"), "field",
                   variables_escape(im, config_text(im->config, option, "record_value")));
}

void jdbc_import_columns(struct importer *im)
{
    static const char listed[] = "fields.whitelist";
    struct jdbc_keys keys =
        jdbc_import_keys(im, "pk.mode", "pk.fields", config_flag(im->config, "auto.create", false));
    jdbc_import_tombstones(im, "error");
    if (keys.are_headers)
        config_refuse(im->config, "pk.mode", "cannot be record_header in this connector")->help =
            "only Debezium's sink has that mode, as primary.key.mode";
    if (keys.are_all_fields)
        import_needless(im, im->config, CHOICES(listed));
    else
        import_projection(im, listed, "include", keys.of_value);
}

void import_confluent_sink(struct importer *im)
{
    static const char calendar[] = "date.calendar.system", provider[] = "jdbc.credentials.provider";
    im->needs_schema = true;
    import_whole_value(im);
    jdbc_import_table(im, CASE_KEEP);
    jdbc_import_mode(im);
    import_timestamp_fields(im);
    jdbc_import_columns(im);
    jdbc_import_rest(im);
    jdbc_note_differences(im, config_flag(im->config, "replace.null.with.default", true));
    if (config_has(im->config, calendar) &&
        !config_choice(im->config, calendar, CHOICES("LEGACY", "PROLEPTIC_GREGORIAN")))
        draft_note(im->sink, "Differs: dates before 1582 are Gregorian, not Julian.");

    struct config login = config_within(im->config, provider);
    const char *class_name = config_text(login, "class", ".DefaultJdbcCredentialsProvider");
    if (!strstr(class_name, ".DefaultJdbcCredentialsProvider"))
        config_refuse_all(login, "class", class_name)->help =
            "set sink.user and sink.password, or for RDS `login: aws_iam`";
}

static void import_field_list(struct importer *im, const char *option, const char *as,
                              struct ks_strings keys)
{
    if (strchr(config_text(im->config, option, ""), ':'))
        config_refuse(im->config, option, "has fields for single topics")->help =
            "add a replace_field with `when: $topic = '...'` for each";
    else
        import_projection(im, option, as, keys);
}

static void require_default_naming(struct importer *im, const char *option)
{
    const char *name = config_text(im->config, option, ".Default");
    if (!strstr(name, ".Default"))
        config_refuse(im->config, option, "%s has no counterpart in kspec", name)->help =
            "see whether sink.identifiers, regex_router or replace_field gives the same names";
}

/* These change which rows go where. */
static void refuse_debeziums_rest(struct importer *im)
{
    struct entries rest = config_rest(im->config);
    ks_each(entry, &rest)
        if (config_is_among((*entry)->name,
                            CHOICES("collection.table.format", "cloud.events.",
                                    "hibernate.default_schema", "hibernate.default_catalog",
                                    "hibernate.jdbc.time_zone", "hibernate.connection.url",
                                    "hibernate.globally_quoted_identifiers")))
            config_refuse(im->config, (*entry)->name, "has no counterpart in kspec")->help =
                "see whether the sink's schema, table, identifiers or time_zone has to change";
}

void import_debezium_sink(struct importer *im)
{
    struct config config = im->config;
    enum letter_case unquoted = connection_import(im, "connection.username", false);
    enum letter_case letters =
        config_flag(config, "quote.identifiers", false) ? CASE_KEEP : unquoted;
    im->needs_schema = true;
    tables_join_at_dots(im, config_either(config, "collection.name.format", "table.name.format"));
    jdbc_set_identifiers(im, letters);
    jdbc_import_mode(im);
    bool evolves =
        config_choice(config, "schema.evolution", CHOICES("none", "basic", "validate-only")) == 1;
    struct jdbc_keys keys = jdbc_import_keys(im, "primary.key.mode", "primary.key.fields", evolves);
    bool reads_key = im->reads_key;
    jdbc_import_tombstones(im, "skip");
    if (keys.are_headers) /* which the record's key says nothing about */
        im->reads_key = reads_key;
    import_change_events(im);
    import_field_list(im, "field.include.list", "include", keys.of_value);
    import_field_list(im, "field.exclude.list", "exclude", (struct ks_strings){0});
    set_ddl(im, evolves, evolves);
    import_time_zone(im, config_either(config, "use.time.zone", "database.time_zone"), true);
    require_default_naming(
        im, config_either(config, "collection.naming.strategy", "table.naming.strategy"));
    require_default_naming(im, "column.naming.strategy");
    refuse_debeziums_rest(im);
    import_needless(im, config,
                    CHOICES("batch.size", "use.reduction.buffer", "connection.pool.", "flush.",
                            "connection.provider", "connection.restart.on.errors", "hibernate.",
                            "dialect.", "keyed.message.batch.mode", "enable.sces",
                            "table.name.format", "table.naming.strategy", "database.time_zone"));
}
