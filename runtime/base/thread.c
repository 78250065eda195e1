#include "runtime/base/thread.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/base/log.h"

void ks_thread_start(pthread_t *thread, const char *name, void *(*body)(void *), void *argument)
{
    sigset_t stops, before;
    sigemptyset(&stops);
    sigaddset(&stops, SIGINT);
    sigaddset(&stops, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &stops, &before);
    int code = pthread_create(thread, NULL, body, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (code) {
        ks_log(KS_ERROR, "cannot start a thread: %s", strerror(code));
        abort();
    }
    pthread_setname_np(*thread, name);
}
