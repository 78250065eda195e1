/* Times a spec with transforms against one without, under both compilers. See chain.py.
 *
 * Usage: chain PLAIN_CODE CHAIN_CODE RECORDS ROWS ROUNDS */
#include "tests/bench/contest.h"

int main(int argc, char **argv)
{
    if (argc != 6)
        errx(2, "usage: chain PLAIN_CODE CHAIN_CODE RECORDS ROWS ROUNDS");
    const struct contender contenders[] = {
        generated("plain cc", backend_native, argv[1]),
        generated("chain cc", backend_native, argv[2]),
        generated("plain tcc", backend_jit, argv[1]),
        generated("chain tcc", backend_jit, argv[2]),
    };
    hold_contest(contenders, KS_COUNT(contenders), argv + 3);
    return 0;
}
