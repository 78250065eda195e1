/* Compiles Java's date patterns into the layouts of runtime/codecs/java_time.h. */
#pragma once

#include "compiler/spec/option.h"

struct date_pattern {
    const char *layout; /* NULL after a diagnostic, or when there is no pattern */
    struct span span;
    unsigned char counts[128]; /* how many of each letter the field has; 0 for no such field */
    char repeated;             /* a letter that makes two fields */
};

struct date_pattern date_pattern_compile(struct compilation *c, struct text text);

/* Does its text say what its offset from UTC is, by a field or by a plain Z, UTC or GMT? */
bool date_pattern_has_zone(const struct date_pattern *pattern);

/* Patterns such as YYYY-MM-dd are well-formed, and wrong on some days only. Each is an error, after
 * which the second returns false. */
void date_pattern_check_printing(struct compilation *c, const struct date_pattern *pattern);
bool date_pattern_check_parsing(struct compilation *c, const struct date_pattern *pattern);
