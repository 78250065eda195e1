/* The lines that --version prints after its first: one for each library that is linked. */
#pragma once

/* As "librdkafka v2.14.2". */
void ks_print_library(const char *name, const char *version);

/* Those that every binary links. A sink and the compiler each print their own. */
void ks_print_common_libraries(void);
