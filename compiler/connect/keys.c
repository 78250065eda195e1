/* Where the JDBC sinks take a row's key from. */
#include <string.h>

#include "compiler/connect/jdbc.h"
#include "compiler/connect/predicates.h"
#include "compiler/connect/variables.h"

enum key_mode {
    KEY_NONE,
    KEY_KAFKA,
    KEY_RECORD_KEY,
    KEY_RECORD_VALUE,
    KEY_RECORD_HEADER,
};

static bool inserts(const struct importer *im)
{
    return strcmp(draft_find(im->sink, "mode")->text, "insert") == 0;
}

static void key_from_headers(struct importer *im, const char *mode_option,
                             const char *fields_option)
{
    struct ks_strings columns = config_list(im->config, fields_option);
    if (!columns.count || im->adds_headers) {
        diag_help(im->c,
                  config_refuse(im->config, mode_option, "takes the key from headers that %s",
                                columns.count ? "the unwrapping adds" : "it does not name"),
                  columns.count
                      ? "add those parts of the event with add_fields, and list them in %s"
                      : "list them in %s, and import again",
                  columns.count ? "sink.keys" : fields_option);
        return;
    }
    ks_each(column, &columns) {
        const char *name = predicate_name(im, *column);
        *column = ks_format(im->arena, "$headers.%s AS %s", name, name);
    }
    struct draft *item = draft_map(im->transforms, NULL);
    draft_text(item, "sql",
               ks_format(im->arena, "SELECT *, %s FROM t", ks_join(im->arena, &columns, ", ")));
    draft_note(item, "Assumed: records have no other headers, which Connect put in the key too.");
    draft_note(item, "Differs: these are text, where Connect guessed a type from each value. For a "
                     "column of another type, add a CAST.");
}

/* Plain inserts into a table that is there made no use of the keys, and could leave any null. */
static void key_from_every_field(struct importer *im, bool creates)
{
    if (creates || !inserts(im))
        draft_note(draft_text(im->sink, "keys_from", "all"),
                   "Every field is part of the key, as the config lists none.");
}

struct jdbc_keys jdbc_import_keys(struct importer *im, const char *mode_option,
                                  const char *fields_option, bool creates)
{
    struct jdbc_keys result = {0};
    enum key_mode mode = (enum key_mode)config_choice(
        im->config, mode_option,
        CHOICES("none", "kafka", "record_key", "record_value", "record_header"));
    if (mode == KEY_NONE) {
        if (!inserts(im))
            diag_help(im->c,
                      config_refuse(im->config, "insert.mode",
                                    "replaces rows, but %s gives them no key", mode_option),
                      "Connect fails on that too; set %s and %s, and import again", mode_option,
                      fields_option);
        import_needless(im, im->config, CHOICES(fields_option));
        return result;
    }
    struct ks_strings keys = variables_escape_all(im, config_list(im->config, fields_option));
    if (mode == KEY_KAFKA && !keys.count)
        keys = config_split(im->arena, "__connect_topic,__connect_partition,__connect_offset", ",");
    if (mode == KEY_KAFKA && keys.count != 3)
        config_refuse(im->config, fields_option, "does not name three columns")->help =
            "Connect fails on that too; name those for topic, partition and offset, or none";
    if (keys.count)
        draft_texts(im->sink, "keys", &keys);
    if (mode == KEY_KAFKA || mode == KEY_RECORD_KEY)
        draft_text(im->sink, "keys_from", mode == KEY_KAFKA ? "kafka" : "key");

    if (mode == KEY_RECORD_KEY)
        import_reads_key(im);
    if (mode == KEY_RECORD_HEADER) {
        key_from_headers(im, mode_option, fields_option);
        result = (struct jdbc_keys){keys, .are_headers = true};
    }
    if (mode == KEY_RECORD_VALUE)
        result = (struct jdbc_keys){keys, .are_all_fields = !keys.count};
    if (result.are_all_fields)
        key_from_every_field(im, creates);
    return result;
}
