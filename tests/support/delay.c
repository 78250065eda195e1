/* delay LISTENER PORT MICROSECONDS: a proxy that makes a server on loopback seem a round trip of
 * that many microseconds away, without limiting bandwidth. LISTENER is an inherited socket. For
 * each line of its input it prints the round trips so far, of all connections together.
 *
 * Round trips are counted by cause: an answer is as deep as the last request that the server had
 * been given, and a request is one deeper than the last answer that the client had been given. So
 * requests that are sent without waiting count once. TCP's handshake takes and counts as one. */
#include <arpa/inet.h>
#include <errno.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

enum {
    WINDOW = 16 << 20, /* bytes under way in one direction; more than Linux lets TCP have */
    MAX_PACKETS = 1 << 14,
    SECOND = 1000000000,
};

/* What one read brought. An empty one is the end of the stream. */
struct packet {
    int64_t due;
    size_t length;
    long depth;
};

struct direction {
    struct connection *connection;
    struct direction *opposite;
    int from, to;
    bool is_request, ended;
    long depth_read;
    atomic_long depth_delivered;
    size_t bytes_in, bytes_out, packets_in, packets_out; /* positions in the two rings */
    struct packet packets[MAX_PACKETS];
    char bytes[WINDOW];
};

struct connection {
    int64_t established;
    atomic_int open_directions;
    struct direction requests, answers;
};

static int listener;
static uint16_t server_port;
static int64_t one_way;
static atomic_long round_trips;

static int64_t now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (int64_t)time.tv_sec * SECOND + time.tv_nsec;
}

/* As much of `length` as lies before the ring wraps. */
static size_t unwrapped(size_t position, size_t length)
{
    size_t left = WINDOW - position % WINDOW;

    return length < left ? length : left;
}

static bool has_room(const struct direction *d)
{
    return d->bytes_in - d->bytes_out < WINDOW && d->packets_in - d->packets_out < MAX_PACKETS;
}

static void receive(struct direction *d)
{
    if (d->bytes_in == d->bytes_out)
        d->bytes_in = d->bytes_out = 0; /* the ring's start is still in the cache */

    size_t room = unwrapped(d->bytes_in, WINDOW - (d->bytes_in - d->bytes_out));
    ssize_t length = recv(d->from, d->bytes + d->bytes_in % WINDOW, room, 0);
    int64_t sent = now(), established = d->connection->established;
    long depth = d->opposite->depth_delivered + d->is_request;

    d->ended = length <= 0;
    if (d->ended)
        length = 0;
    else if (d->is_request)
        round_trips += depth - d->depth_read;
    if (d->is_request && sent < established)
        sent = established;
    d->depth_read = depth;
    d->bytes_in += (size_t)length;
    d->packets[d->packets_in++ % MAX_PACKETS] =
        (struct packet){sent + one_way, (size_t)length, depth};
}

/* Returns false when nothing more can be delivered. */
static bool deliver(struct direction *d, struct packet *packet)
{
    if (packet->length == 0)
        return false;
    d->depth_delivered = packet->depth;

    ssize_t sent =
        send(d->to, d->bytes + d->bytes_out % WINDOW, packet->length, MSG_DONTWAIT | MSG_NOSIGNAL);

    if (sent < 0)
        return errno == EAGAIN;
    d->bytes_out += (size_t)sent;
    packet->length -= (size_t)sent;
    d->packets_out += packet->length == 0;
    return true;
}

static void *carry(void *argument)
{
    struct direction *d = argument;
    struct connection *connection = d->connection;

    for (;;) {
        struct packet *next = &d->packets[d->packets_out % MAX_PACKETS];
        bool is_empty = d->packets_out == d->packets_in;
        int64_t wait = is_empty ? SECOND : next->due - now();
        struct timespec timeout = {wait / SECOND, wait % SECOND};
        struct pollfd ends[] = {
            {.fd = !d->ended && has_room(d) ? d->from : -1, .events = POLLIN},
            {.fd = wait <= 0 ? d->to : -1, .events = POLLOUT},
        };

        ppoll(ends, 2, wait > 0 ? &timeout : NULL, NULL);
        if (ends[0].revents)
            receive(d);
        if (ends[1].revents && !deliver(d, next))
            break;
    }
    shutdown(d->to, SHUT_WR);
    if (--connection->open_directions == 0) {
        close(d->from);
        close(d->to);
        free(connection);
    }
    return NULL;
}

static void start_thread(void *(*function)(void *), void *argument)
{
    pthread_t thread;

    if (pthread_create(&thread, NULL, function, argument) != 0)
        abort();
    pthread_detach(thread);
}

static void join(struct connection *c, struct direction *d, int from, int to)
{
    d->connection = c;
    d->is_request = d == &c->requests;
    d->opposite = d->is_request ? &c->answers : &c->requests;
    d->from = from;
    d->to = to;
    setsockopt(to, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
}

static void serve(int client)
{
    struct sockaddr_in address = {
        .sin_family = AF_INET,
        .sin_port = htons(server_port),
        .sin_addr.s_addr = htonl(INADDR_LOOPBACK),
    };
    int server = socket(AF_INET, SOCK_STREAM, 0);

    if (connect(server, (struct sockaddr *)&address, sizeof address) != 0) {
        close(server);
        close(client);
        return;
    }

    struct connection *c = calloc(1, sizeof *c);

    if (!c)
        abort();
    round_trips++;
    c->established = now() + 2 * one_way;
    c->open_directions = 2;
    join(c, &c->requests, client, server);
    join(c, &c->answers, server, client);
    start_thread(carry, &c->requests);
    start_thread(carry, &c->answers);
}

static void *accept_clients(void *unused)
{
    for (int client; (client = accept(listener, NULL, NULL)) >= 0;)
        serve(client);
    return unused;
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        fputs("usage: delay LISTENER PORT MICROSECONDS\n", stderr);
        return 2;
    }
    listener = (int)strtol(argv[1], NULL, 10);
    server_port = (uint16_t)strtol(argv[2], NULL, 10);
    one_way = strtol(argv[3], NULL, 10) * 1000 / 2;
    prctl(PR_SET_TIMERSLACK, 1UL); /* the default would add 0.1 ms to each round trip */
    start_thread(accept_clients, NULL);
    for (int c; (c = getchar()) != EOF;) {
        if (c == '\n') {
            printf("%ld\n", (long)round_trips);
            fflush(stdout);
        }
    }
    return 0;
}
