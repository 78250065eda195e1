/* What runtime/aws works out without contacting anything, for comparison with AWS's libraries.
 * Each line of input is a JSON object with a "make", and each line of output is its text. */
#include <jansson.h>
#include <stdio.h>
#include <string.h>

#include "runtime/aws/sources.h"
#include "runtime/aws/tokens.h"
#include "runtime/base/try.h"

static struct ks_arena arena;
static struct ks_error error;
static json_t *request;

static const char *given(const char *name)
{
    return json_string_value(json_object_get(request, name));
}

static bool is_asked(const char *what)
{
    return strcmp(given("make"), what) == 0;
}

static const char *sign(void)
{
    struct ks_aws_credentials credentials = {
        .key_id = given("key"), .secret = given("secret"), .session_token = given("token")};
    struct ks_aws_signer signer = {&credentials, given("region"), given("service"),
                                   json_integer_value(json_object_get(request, "millis"))};
    if (is_asked("msk"))
        return ks_aws_msk_token(signer, &arena);
    if (is_asked("rds"))
        return ks_aws_rds_token(signer, given("host"), given("port"), given("user"), &arena);
    struct ks_aws_post post = {given("host"), given("path"), given("type"), given("body"),
                               given("target")};
    struct ks_strings headers = ks_aws_sign(&signer, &post, &arena);
    return headers.items[headers.count - 1];
}

static enum ks_status locate(const char **text)
{
    const struct ks_setting list[] = {{given("region") ? "aws.region" : NULL, given("region")},
                                      {0}};
    struct ks_settings settings = {.list = list, .arena = &arena, .error = &error};
    struct ks_aws_login login;
    KS_TRY(ks_aws_login_read(&settings, "aws", given("host"), &login));
    struct ks_aws_search search = {.login = &login, .arena = &arena, .error = &error};
    KS_TRY(ks_aws_profile_read(NULL, &arena, &search.profile, &error));
    *text = login.region;
    if (is_asked("endpoint"))
        return ks_aws_endpoint(&login, given("service"), &arena, text, &error);
    if (is_asked("container"))
        return ks_aws_container_url(&search, text);
    return is_asked("instance") ? ks_aws_instance_url(&search, text) : KS_OK;
}

int main(void)
{
    while ((request = json_loadf(stdin, JSON_DISABLE_EOF_CHECK, NULL))) {
        const char *text = given("key") ? sign() : NULL;
        if (!text && locate(&text) != KS_OK)
            text = error.text;
        puts(text ? text : "");
        json_decref(request);
    }
    return 0;
}
