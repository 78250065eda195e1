#include "runtime/sql/own_tables.h"

#include <string.h>

static bool varies_by_topic(const char *name)
{
    return name && strstr(name, "${topic}");
}

const char *ks_own_tables_schema(const char *sink_schema)
{
    return varies_by_topic(sink_schema) ? NULL : sink_schema;
}

enum ks_status ks_own_tables_read(struct ks_settings *settings, const char **schema,
                                  const char **letters_table)
{
    *schema = ks_own_tables_schema(ks_setting_text(settings, "sink.schema"));
    *letters_table = ks_setting_text(settings, "errors.table");
    if (settings->status == KS_OK && varies_by_topic(*letters_table))
        return ks_fail(settings->error, KS_FAULT,
                       "errors.table cannot hold ${topic}: one table takes the dead letters of "
                       "every topic");
    return settings->status;
}
