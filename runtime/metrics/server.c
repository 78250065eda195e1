#include "runtime/metrics/server.h"

#include <errno.h>
#include <netdb.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include "runtime/base/arena.h"
#include "runtime/base/buffer.h"
#include "runtime/base/clock.h"
#include "runtime/base/thread.h"

enum {
    MAX_CLIENTS = 64, /* one more takes the place of the oldest */
    MAX_REQUEST = 16 * 1024,
    PATIENCE = 10 * 1000, /* for a whole exchange, in milliseconds */
    TICK = 1000,
    ACCEPT_PAUSE = 50,
};

struct client {
    int socket;     /* -1 for a free place */
    int64_t number; /* in the order of arrival, from 1 */
    int64_t deadline;
    struct ks_buffer request, reply;
    size_t sent;
};

struct ks_server {
    int listener, stop;
    pthread_t thread;
    struct ks_pages pages;
    int64_t admitted;
    struct client clients[MAX_CLIENTS];
};

static void drop(struct client *client)
{
    if (client->socket >= 0)
        close(client->socket);
    ks_buffer_free(&client->request);
    ks_buffer_free(&client->reply);
    *client = (struct client){.socket = -1};
}

static void reply(struct client *client, enum ks_http_code code, struct ks_buffer *body, bool head)
{
    static const char *const lines[] = {
        [KS_HTTP_OK] = "200 OK",
        [KS_HTTP_BAD_REQUEST] = "400 Bad Request",
        [KS_HTTP_NOT_FOUND] = "404 Not Found",
        [KS_HTTP_BAD_METHOD] = "405 Method Not Allowed",
        [KS_HTTP_UNAVAILABLE] = "503 Service Unavailable",
    };
    ks_printf(&client->reply,
              "HTTP/1.1 %s\r\n"
              "Content-Type: text/plain; version=0.0.4; charset=utf-8\r\n"
              "Content-Length: %zu\r\n"
              "Allow: GET, HEAD\r\n"
              "Connection: close\r\n\r\n%s",
              lines[code], ks_buffer_size(body), head ? "" : ks_buffer_text(body));
}

static void answer(const struct ks_pages *pages, struct client *client, bool complete)
{
    char *line = (char *)client->request.start;
    line[strcspn(line, "\r\n")] = '\0';
    const char *method = strsep(&line, " ");
    char *target = strsep(&line, " ");
    bool head = strcmp(method, "HEAD") == 0;

    struct ks_buffer body = {0};
    enum ks_http_code code = KS_HTTP_BAD_METHOD;
    if (!complete || !line || strncmp(line, "HTTP/1.", strlen("HTTP/1.")) != 0)
        code = KS_HTTP_BAD_REQUEST;
    else if (head || strcmp(method, "GET") == 0)
        code = pages->write(pages->context, strsep(&target, "?"), &body);
    reply(client, code, &body, head);
    ks_buffer_free(&body);
}

/* What follows the request is read and thrown away: closing on it would cut the reply short. */
static void receive(const struct ks_pages *pages, struct client *client)
{
    char bytes[4096];
    ssize_t size = recv(client->socket, bytes, sizeof bytes, 0);
    if (size == 0 || (size < 0 && errno != EAGAIN))
        drop(client);
    if (size <= 0 || client->reply.start)
        return;
    ks_put(&client->request, bytes, (size_t)size);
    const char *text = ks_buffer_text(&client->request);
    bool complete = strstr(text, "\n\r\n") || strstr(text, "\n\n");
    if (complete || ks_buffer_size(&client->request) > MAX_REQUEST)
        answer(pages, client, complete);
}

static size_t unsent(const struct client *client)
{
    return ks_buffer_size(&client->reply) - client->sent;
}

static void transmit(struct client *client)
{
    ssize_t size =
        send(client->socket, client->reply.start + client->sent, unsent(client), MSG_NOSIGNAL);
    if (size < 0) {
        if (errno != EAGAIN)
            drop(client);
        return;
    }
    client->sent += (size_t)size;
    if (!unsent(client))
        shutdown(client->socket, SHUT_WR);
}

static void admit(struct ks_server *server)
{
    int socket = accept4(server->listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (socket < 0) {
        poll(NULL, 0, ACCEPT_PAUSE); /* out of descriptors, the listener stays readable */
        return;
    }
    struct client *oldest = server->clients;
    for (struct client *client = oldest; client < server->clients + MAX_CLIENTS; client++)
        if (client->number < oldest->number)
            oldest = client;
    drop(oldest);
    oldest->socket = socket;
    oldest->number = ++server->admitted;
    oldest->deadline = ks_now_millis() + PATIENCE;
}

static void attend(const struct ks_pages *pages, struct client *client, bool has_news)
{
    if (ks_now_millis() > client->deadline)
        drop(client);
    else if (has_news && unsent(client))
        transmit(client);
    else if (has_news)
        receive(pages, client);
}

static void *serve(void *argument)
{
    struct ks_server *server = argument;
    struct pollfd events[MAX_CLIENTS + 2];
    struct pollfd *arrival = &events[MAX_CLIENTS], *stop = arrival + 1;
    *arrival = (struct pollfd){.fd = server->listener, .events = POLLIN};
    *stop = (struct pollfd){.fd = server->stop, .events = POLLIN};
    while (!stop->revents) {
        for (int i = 0; i < MAX_CLIENTS; i++)
            events[i] = (struct pollfd){.fd = server->clients[i].socket,
                                        .events = unsent(&server->clients[i]) ? POLLOUT : POLLIN};
        poll(events, KS_COUNT(events), TICK);
        for (int i = 0; i < MAX_CLIENTS; i++)
            attend(&server->pages, &server->clients[i], events[i].revents);
        if (arrival->revents)
            admit(server);
    }
    return NULL;
}

/* Returns the socket, or -1 and errno. */
static int listen_at(struct addrinfo *place)
{
    const int on = 1;
    int listener = socket(place->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (listener < 0)
        return -1;
    setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    if (bind(listener, place->ai_addr, place->ai_addrlen) || listen(listener, SOMAXCONN) ||
        getsockname(listener, place->ai_addr, &place->ai_addrlen)) {
        close(listener);
        return -1;
    }
    return listener;
}

/* Returns why it failed, or NULL. */
static const char *open_listener(struct ks_address *address, int *listener)
{
    struct addrinfo *places, hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    int code = getaddrinfo(address->host, address->port, &hints, &places);
    if (code)
        return gai_strerror(code);
    struct addrinfo *place = places;
    while ((*listener = listen_at(place)) < 0 && errno != EADDRINUSE && place->ai_next)
        place = place->ai_next;
    const char *why = *listener < 0 ? strerror(errno) : NULL;
    getnameinfo(place->ai_addr, place->ai_addrlen, NULL, 0, address->port, sizeof address->port,
                NI_NUMERICSERV);
    freeaddrinfo(places);
    return why;
}

enum ks_status ks_server_start(struct ks_address *address, struct ks_pages pages,
                               struct ks_server **server, struct ks_error *error)
{
    int listener = -1;
    const char *why = open_listener(address, &listener);
    if (why)
        return ks_fail(error, KS_FAULT, "runtime.metrics: cannot listen on %s, port %s: %s",
                       address->host, address->port, why);
    struct ks_server *self = *server = ks_resize(NULL, sizeof *self);
    *self =
        (struct ks_server){.listener = listener, .stop = eventfd(0, EFD_CLOEXEC), .pages = pages};
    for (int i = 0; i < MAX_CLIENTS; i++)
        self->clients[i].socket = -1;
    ks_thread_start(&self->thread, "kspec-metrics", serve, self);
    return KS_OK;
}

void ks_server_stop(struct ks_server *server)
{
    eventfd_write(server->stop, 1);
    pthread_join(server->thread, NULL);
    for (int i = 0; i < MAX_CLIENTS; i++)
        drop(&server->clients[i]);
    close(server->listener);
    close(server->stop);
    free(server);
}
