/* What Confluent's JDBC sink has in common with the event-store sink, which is a fork of it. */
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
