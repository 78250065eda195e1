/* The spec for what was found. */
#pragma once

#include "compiler/init/setup.h"

/* What a spec gives up where the plainest one does not compile, or refuses sampled records. */
struct concessions {
    bool whole_key;      /* the key is one column, and not its fields */
    bool recent_schemas; /* versions older than the topic's records are left out */
    bool whole_value;    /* the value is one column of JSON */
    size_t bad_records;  /* so many of the sample; if any, they become dead letters */
};

struct draft *proposal_draft(struct setup *setup, const struct findings *findings,
                             struct concessions concessions);
