#include "runtime/sql/watch.h"

#include "runtime/base/log.h"
#include "runtime/sql/session.h"

/* The query is part of the operation that connects, so it is not watched in its turn. */
static void explain(const void *argument, struct ks_buffer *answer)
{
    const struct ks_sql_question *question = argument;
    struct ks_sink *aside =
        ks_sql_open(question->dialect, question->driver, question->settings, question->group);
    struct ks_error error;
    if (ks_sql_connect(aside, &error) == KS_OK)
        question->driver->explain_wait(aside, question->session_id, answer);
    if (aside->status)
        ks_log(KS_DEBUG, "cannot ask what a session waits for: %s", error.text);
    ks_sql_close(aside);
}

void ks_sql_watch(struct ks_sink *sink)
{
    struct ks_sql_watch *watch = &sink->watch;
    ks_wait_end(&watch->wait);
    *watch = (struct ks_sql_watch){
        .wait = {.explain = sink->driver->explain_wait ? explain : NULL,
                 .question = &watch->question,
                 .question_size = sizeof watch->question},
        .question = {sink->dialect, sink->driver, sink->settings, sink->group, sink->session_id},
    };
    ks_wait_begin(&watch->wait, KS_WAIT_SINK, "%s", sink->name);
}
