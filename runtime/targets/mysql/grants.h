/* What the account may do. Only SHOW GRANTS takes its active roles into account, on
 * both servers. */
#pragma once

#include "runtime/sql/session.h"

enum ks_mysql_privilege {
    KS_MYSQL_SELECT = 1 << 0,
    KS_MYSQL_INSERT = 1 << 1,
    KS_MYSQL_UPDATE = 1 << 2,
    KS_MYSQL_DELETE = 1 << 3,
    KS_MYSQL_CREATE = 1 << 4,
    KS_MYSQL_ALTER = 1 << 5,
    KS_MYSQL_TRIGGER = 1 << 6,
};

/* In the order of their bits. Ends with NULL. */
extern const char *const ks_mysql_privilege_names[];

struct ks_strings ks_mysql_read_grants(struct ks_sink *sink);

/* Those that the grants give on the table; and with a `column`, on that one too. */
int ks_mysql_privileges(struct ks_arena *arena, const struct ks_strings *grants, const char *schema,
                        const char *table, const char *column);
