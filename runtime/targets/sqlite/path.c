#include "runtime/targets/sqlite/path.h"

#include <string.h>

/* Any text would do as a file's name, even another database's URL with its password. */
const char *ks_sqlite_path_mistake(const char *path)
{
    char mark = path[strcspn(path, "/:=")];
    if (strstr(path, "://") && strncmp(path, "sqlite", 6) != 0 && strncmp(path, "file", 4) != 0)
        return "is not the plain path of a file; a server's URL needs that server's sink.dialect";
    if (!*path || mark == ':' || mark == '=' || strchr(path, '?'))
        return "is not the plain path of a file, such as /var/lib/shop.db or ./shop.db";
    return *path == '~' ? "starts with ~, which only a shell expands; write ${HOME}" : NULL;
}
