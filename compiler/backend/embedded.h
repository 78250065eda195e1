/* What the build generates for the backends; see mk/generate.mk. */
#pragma once

/* runtime/abi/kspec.h and runtime/loop/main.h, each as one text. */
extern const char embedded_kspec_h[];
extern const char embedded_kspec_main_h[];

/* The third-party libraries, separated by spaces. It starts with -static when they allow that. */
extern const char embedded_link_flags[];

struct abi_symbol {
    const char *name;
    const void *address;
};

/* Every KS_API function, then a null name. */
extern const struct abi_symbol abi_symbols[];
