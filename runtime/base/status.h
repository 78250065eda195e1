/* How an operation on a service ends. The class alone decides what happens next. */
#pragma once

enum ks_status {
    KS_OK,
    KS_OUTAGE,  /* unreachable, overloaded or restarting: worth trying again */
    KS_DENIED,  /* the login was refused */
    KS_FAULT,   /* the spec, a table or the stored state is wrong: stop */
    KS_REFUSED, /* one record is bad */
    KS_FENCED,  /* the stored offsets are no longer this worker's */
    KS_STALE,   /* a table is no longer the one that the rows were encoded for */
};

enum ks_exit {
    KS_EXIT_OK = 0,
    KS_EXIT_FAULT = 1,
    KS_EXIT_USAGE = 2,
    KS_EXIT_UNREACHABLE = 3,
};

/* What went wrong, for a person, naming the service and never a secret. */
struct ks_error {
    char text[2048];
};

/* Fills in the error and returns `status`. */
enum ks_status ks_fail(struct ks_error *error, enum ks_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

enum ks_exit ks_exit_for(enum ks_status status);
