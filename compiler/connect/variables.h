/* Values as a spec spells them: with variables for secrets and for what config providers supply. */
#pragma once

#include "compiler/connect/importer.h"

/* Text in which ${ means nothing. */
const char *variables_escape(struct importer *im, const char *text);
struct ks_strings variables_escape_all(struct importer *im, struct ks_strings texts);

/* Text with a variable for each reference to a config provider. ${topic} stays. */
const char *variables_translate(struct importer *im, const char *text);

/* An option that is no secret, translated so. NULL when it is absent. */
const char *variables_option(struct importer *im, struct config config, const char *name);

/* A variable is shared with the other specs of the import only where it stands for the same. From
 * here on that depends on those options, of which one that ends with a dot stands for all
 * under it. */
void variables_scope(struct importer *im, struct config config, const char *const *names);

/* ${NAME}, which the spec's heading then asks for. */
const char *variables_require(struct importer *im, const char *name, const char *meaning);

/* The same, for one that no other spec shares. */
const char *variables_own(struct importer *im, const char *name, const char *meaning);

/* A secret's own reference to a provider if it is one, and ${NAME} otherwise. NULL for NULL. */
const char *variables_secret(struct importer *im, const struct entry *entry, const char *name);

/* In these two the value is translated already. When it is NULL, the heading gives `meaning`. */

/* ${NAME:-value} */
const char *variables_default(struct importer *im, const char *name, const char *value,
                              const char *meaning);

/* ${NAME}, with the old address only in the heading: a trial must not reach the real servers just
 * because a variable was forgotten. */
const char *variables_address(struct importer *im, const char *name, const char *address,
                              const char *meaning);

/* Is the whole text one reference? */
bool variables_is_reference(const char *text);
