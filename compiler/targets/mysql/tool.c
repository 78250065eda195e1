#include "compiler/targets/tool.h"
#include "compiler/targets/mysql/mysql.h"
#include "runtime/targets/mysql/url.h"

extern const struct ks_sink_kind ks_mysql_sink;

const struct target_tool mysql_tool = {
    .sink = &ks_mysql_sink,
    .sql = &ks_mysql_dialect,
    .url_mistake = ks_mysql_url_mistake,
    .access = &mysql_access,
};
