/* The credentials that a container (ECS, EKS Pod Identity) or an EC2 instance is given. */
#include <arpa/inet.h>
#include <jansson.h>
#include <string.h>
#include <strings.h>

#include "runtime/aws/request.h"
#include "runtime/aws/sources.h"
#include "runtime/base/try.h"

#define CONTAINER "the container's credentials endpoint"
#define INSTANCE "the instance metadata service"
#define ROLES "/latest/meta-data/iam/security-credentials/"

static const char *member(const json_t *object, const char *name)
{
    return json_string_value(json_object_get(object, name));
}

static enum ks_status refuse(struct ks_aws_search *search, const struct ks_aws_request *request)
{
    return ks_fail(search->error, KS_DENIED, "%s gives no credentials (HTTP %ld)", request->server,
                   request->status);
}

static enum ks_status fetch(struct ks_aws_search *search, struct ks_aws_request *request,
                            bool may_outlast)
{
    KS_TRY(ks_aws_send(search->login, request, search->arena, search->error));
    json_t *reply = json_loads(request->reply, 0, NULL);
    struct ks_aws_credentials credentials = {
        .key_id = member(reply, "AccessKeyId"),
        .secret = member(reply, "SecretAccessKey"),
        .session_token = member(reply, "Token"),
        .origin = request->server,
        .may_outlast = may_outlast,
    };
    enum ks_status status = request->status == 200 && credentials.key_id
                                ? ks_aws_accept(search, credentials, member(reply, "Expiration"))
                                : refuse(search, request);
    json_decref(reply);
    return status;
}

/* Loopback, and the addresses of ECS's and EKS's agents. */
static bool is_this_machine(const char *host)
{
    static const char *const names[] = {"localhost", "[::1]", "169.254.170.2", "169.254.170.23",
                                        "[fd00:ec2::23]"};
    for (size_t i = 0; i < KS_COUNT(names); i++)
        if (strcasecmp(host, names[i]) == 0)
            return true;
    struct in_addr address;
    return inet_pton(AF_INET, host, &address) == 1 && ntohl(address.s_addr) >> 24 == IN_LOOPBACKNET;
}

enum ks_status ks_aws_container_url(struct ks_aws_search *search, const char **url)
{
    const char *path = ks_aws_variable("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI");
    const char *agent = ks_aws_variable("AWS_CONTAINER_SERVICE_ENDPOINT");
    *url = path ? ks_format(search->arena, "%s/%s", agent ? agent : "http://169.254.170.2",
                            path + (*path == '/'))
                : ks_aws_variable("AWS_CONTAINER_CREDENTIALS_FULL_URI");
    if (!*url)
        return KS_OK;
    struct ks_aws_url parts;
    KS_TRY(ks_aws_url_parse(*url, CONTAINER, search->arena, &parts, search->error));
    if (parts.is_plain && !is_this_machine(parts.name))
        return ks_fail(search->error, KS_FAULT,
                       CONTAINER " is on another machine, %s, and so it needs https://",
                       parts.name);
    return KS_OK;
}

enum ks_status ks_aws_ask_container(struct ks_aws_search *search)
{
    /* Its path is all that it takes to get the credentials, so messages leave the address out. */
    struct ks_aws_request request = {CONTAINER, "GET", .is_local = true};
    KS_TRY(ks_aws_container_url(search, &request.url));
    if (!request.url)
        return KS_OK;
    const char *file = ks_aws_variable("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE");
    const char *token = ks_aws_variable("AWS_CONTAINER_AUTHORIZATION_TOKEN");
    if (file)
        KS_TRY(ks_aws_read_token(file, search->arena, &token, search->error));
    if (token)
        ks_push(search->arena, &request.headers,
                ks_format(search->arena, "Authorization: %s", token));
    return fetch(search, &request, false);
}

enum ks_status ks_aws_instance_url(struct ks_aws_search *search, const char **url)
{
    const char *given = ks_aws_configured(&search->profile, "AWS_EC2_METADATA_SERVICE_ENDPOINT",
                                          "ec2_metadata_service_endpoint");
    const char *mode = ks_aws_configured(&search->profile, "AWS_EC2_METADATA_SERVICE_ENDPOINT_MODE",
                                         "ec2_metadata_service_endpoint_mode");
    const char *usual =
        mode && strcasecmp(mode, "IPv6") == 0 ? "http://[fd00:ec2::254]" : "http://169.254.169.254";
    struct ks_aws_url parts;
    KS_TRY(ks_aws_url_parse(given ? given : usual, INSTANCE, search->arena, &parts, search->error));
    *url = parts.text;
    return KS_OK;
}

/* Adds the header of IMDSv2 to `next`. Version 1 needs none, and is what is left to a container
 * that the reply does not reach, for the instance's hop limit. */
static enum ks_status start_session(struct ks_aws_search *search, const char *base,
                                    struct ks_aws_request *next)
{
    struct ks_arena *arena = search->arena;
    struct ks_aws_request request = {next->server, "PUT",
                                     ks_format(arena, "%s/latest/api/token", base), .body = "",
                                     .is_local = true};
    ks_push(arena, &request.headers, "X-aws-ec2-metadata-token-ttl-seconds: 300");
    enum ks_status status = ks_aws_send(search->login, &request, arena, search->error);
    if (request.status == 200) {
        ks_push(arena, &next->headers,
                ks_format(arena, "X-aws-ec2-metadata-token: %s", request.reply));
        return KS_OK;
    }
    if (ks_aws_is_true(ks_aws_configured(&search->profile, "AWS_EC2_METADATA_V1_DISABLED",
                                         "ec2_metadata_v1_disabled")))
        return status ? status : refuse(search, &request);
    return request.was_ignored ? KS_OK : status;
}

enum ks_status ks_aws_ask_instance(struct ks_aws_search *search)
{
    if (ks_aws_is_true(ks_aws_variable("AWS_EC2_METADATA_DISABLED")))
        return KS_OK;
    struct ks_arena *arena = search->arena;
    const char *base;
    KS_TRY(ks_aws_instance_url(search, &base));
    struct ks_aws_request request = {ks_format(arena, INSTANCE " at %s", base), "GET",
                                     ks_format(arena, "%s" ROLES, base), .is_local = true};
    KS_TRY(start_session(search, base, &request));
    KS_TRY(ks_aws_send(search->login, &request, arena, search->error));
    if (request.status == 401)
        return ks_fail(search->error, KS_OUTAGE,
                       "%s wants a session, and has given none; in a container, the instance's hop "
                       "limit has to be 2",
                       request.server);
    if (request.status == 404)
        return ks_fail(search->error, KS_DENIED, "%s says that the instance has no role",
                       request.server);
    if (request.status != 200)
        return refuse(search, &request);
    request.url =
        ks_format(arena, "%s%.*s", request.url, (int)strcspn(request.reply, "\r\n"), request.reply);
    /* While EC2 cannot renew an instance's credentials, it serves the old ones, and AWS
     * takes them. */
    return fetch(search, &request, true);
}
