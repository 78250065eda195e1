/* The start of a built binary. What it does not name, the linker leaves out. */
#define KS_NO_INLINE
#include "kspec.h"
#include "kspec_main.h"

/* A frozen binary's view need not be fast, and for a wide schema it would take long to optimise. */
#ifdef __clang__
#pragma clang optimize off
#else
#pragma GCC optimize("O0")
#endif

extern const struct ks_program kspec_program;
/* @declarations */
/* @handler */

int main(int argc, char **argv)
{
    static const struct ks_host host = {
        .program = &kspec_program,
        /* @parts */
        /* @handler_part */
    };
    return ks_main(&host, argc, argv);
}
