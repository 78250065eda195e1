/* A JDBC connection, as the sink's dialect, url, user and password. */
#pragma once

#include "compiler/connect/importer.h"

/* Returns the case in which that database keeps names that have no quotes. A connector that
 * `forwards` gives its driver any connection.* option that it does not know itself. */
enum letter_case connection_import(struct importer *im, const char *user_option, bool forwards);
