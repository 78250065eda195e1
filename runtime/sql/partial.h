/* Why an SQL sink refuses a partial row. Each is a format, for a column's and its table's name. */
#pragma once

#define KS_MISSING_ROW_REFUSAL                                                                     \
    "column \"%s\": the source left its value out as unchanged, but table \"%s\" has no row with " \
    "this key to keep it from: take a snapshot, or give the source table REPLICA IDENTITY FULL"

#define KS_GUARD_REFUSAL                                                                       \
    "column \"%s\": the source sends NULL for a large value that is unchanged, and this NULL " \
    "would replace a value in table \"%s\": give the source table REPLICA IDENTITY FULL"
