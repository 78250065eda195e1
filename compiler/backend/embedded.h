/* What the build generates for the backends; see mk/generate.mk. */
#pragma once

#define PROGRAM_SYMBOL "kspec_program"

/* runtime/abi/kspec.h and runtime/run/host.h, each as one text. */
extern const char embedded_kspec_h[];
extern const char embedded_kspec_main_h[];

/* The linker's flags for the third-party libraries, separated by spaces. */
extern const char embedded_library_flags[];

/* "-static", or empty in a kspec that was built against the system's shared libraries. */
extern const char embedded_static_flag[];

/* Of the libraries that cannot be asked, as their packages had them. */
extern const char embedded_libtcc_version[], embedded_libavro_version[];
extern const char embedded_libsnappy_version[], embedded_liblzma_version[];

extern const char template_static_libc_c[];

struct abi_symbol {
    const char *name;
    const void *address;
};

/* Every KS_API function, then a null name. */
extern const struct abi_symbol abi_symbols[];
