/* The processors that a binary can be built for. */
#pragma once

struct architecture {
    const char *name;           /* as Debian and Docker call it */
    const char *machine;        /* as uname does */
    const char *cross_compiler; /* NULL for the one that kspec runs on */
};

/* By either name; NULL if there is none such. */
const struct architecture *architecture_named(const char *name);
