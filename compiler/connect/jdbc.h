/* What Confluent's JDBC sink has in common with its forks, Aiven's and the event-store sink. */
#pragma once

#include "compiler/connect/importer.h"

/* The connection, the table and the spelling of names. `quoted` is the case of names in quotes. */
void jdbc_import_table(struct importer *im, enum letter_case quoted);

/* Returns whether the mode replaces rows. */
bool jdbc_import_mode(struct importer *im);

/* Returns whether a tombstone deletes. `otherwise` is what it does when not. */
bool jdbc_import_tombstones(struct importer *im, const char *otherwise);

/* Creating and evolving tables, time zones, and the tuning that kspec does without. */
void jdbc_import_rest(struct importer *im);

/* The keys, the tombstones and the fields that are written, as Confluent and Aiven spell them. */
void jdbc_import_columns(struct importer *im);

void jdbc_set_identifiers(struct importer *im, enum letter_case letters);
void jdbc_import_ddl(struct importer *im);
void jdbc_import_zone(struct importer *im, bool shifts_dates);
void jdbc_note_differences(struct importer *im, bool writes_defaults);

/* Is the database's zone another than UTC? Its option is not taken. */
bool jdbc_has_zone(const struct importer *im);

struct jdbc_keys {
    struct ks_strings of_value;
    bool are_all_fields, are_headers;
};

/* keys.c. It comes after the mode. */
struct jdbc_keys jdbc_import_keys(struct importer *im, const char *mode_option,
                                  const char *fields_option, bool creates);
