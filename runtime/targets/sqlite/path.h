#pragma once

/* What is wrong with sink.url, as the rest of a sentence, or NULL. */
const char *ks_sqlite_path_mistake(const char *path);
