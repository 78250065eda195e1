/* Threads that leave SIGINT and SIGTERM to the main one. */
#pragma once

#include <pthread.h>

/* Running out of threads aborts, as running out of memory does. */
void ks_thread_start(pthread_t *thread, const char *name, void *(*body)(void *), void *argument);
