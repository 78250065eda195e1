/* What a new spec has whatever its topic holds: where the services are, and what it extends. */
#pragma once

#include "compiler/connect/draft.h"
#include "compiler/driver/job.h"
#include "compiler/init/findings.h"

struct setup {
    /* Set by the command. */
    const char *topic;
    const char *path;            /* of the spec */
    struct ks_strings extends;   /* as paths from the working directory */
    const struct target *target; /* NULL leaves it to the bases, or to DATABASE_URL */

    struct job own; /* its memory, and why it failed */
    struct ks_strings base_names;
    const struct node *inherited; /* all that the bases give, or NULL */
    const char *url;              /* for sink.url; NULL if that is inherited */
};

/* Reads the bases, and settles the database. Returns false when `own` has failed. */
bool setup_begin(struct setup *setup);

/* What the bases have at a path such as "source.brokers"; or NULL. */
const struct node *setup_inherited(const struct setup *setup, const char *path);

/* The start of a spec that reads the topic in these formats. Its sink has only its address. */
struct draft *setup_draft(struct setup *setup, const struct part_findings *key,
                          const struct part_findings *value);

/* The section of a draft's key or value, for more options than its format. */
struct draft *setup_part_options(struct setup *setup, struct draft *spec,
                                 const struct part_findings *part);

/* A job for the draft, as if that had been saved. The caller frees it. */
struct job setup_job(struct setup *setup, const struct draft *spec);

/* The same for a draft that only serves to reach the services. */
struct job setup_probe(struct setup *setup, struct draft *spec);

/* Reads a probe's settings. If it cannot, it reports why, and `own` has failed. */
bool setup_read(struct setup *setup, struct job *probe);

/* Is there a registry to ask about records of this framing? */
bool setup_has_registry(const struct setup *setup, const char *framing);
