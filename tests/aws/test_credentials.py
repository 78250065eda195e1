"""Where credentials come from, seen by who logs in to a database."""

import os
import ssl
import threading
from unittest import mock

import botocore.session
import pytest

from tests.support.aws import CONTAINER_TOKEN, ROLE, WEB_TOKEN, Aws
from tests.support.aws_guard import NOWHERE, check
from tests.support.kspec import SECRET


@pytest.fixture
def sources(kspec, aws):
    """The variables that configure each source."""
    web, pod = kspec.write("web", WEB_TOKEN), kspec.write("pod", CONTAINER_TOKEN)
    keys = kspec.write(
        "credentials",
        f"[default]\n{aws.issue('default').lines}\n# [x]\n[alice]\r\n{aws.issue('alice').lines}",
    )
    config = kspec.write(
        "config",
        f"""
        [profile reader]
        s3 =
          role_arn = nested
        role_arn={ROLE}reader
        role_session_name = kspec
        source_profile = alice
        ; a role with a role
        [profile "the partner"]
        ROLE_ARN = {ROLE}partner
        role_session_name = mine
        external_id = a&b
        source_profile = reader
        [profile node]
        role_arn = {ROLE}node
        role_session_name = kspec
        credential_source = Ec2InstanceMetadata
        [profile web]
        role_arn = {ROLE}pod
        role_session_name = kspec
        web_identity_token_file = {web}
        [profile circle]
        role_arn = {ROLE}circle
        source_profile = circle
        [profile sso]
        sso_session = work
        """,
    )
    return {
        "variables": aws.issue("variables", temporary=True).variables,
        "files": {"AWS_SHARED_CREDENTIALS_FILE": keys, "AWS_CONFIG_FILE": config},
        "web": {
            "AWS_WEB_IDENTITY_TOKEN_FILE": web,
            "AWS_ROLE_ARN": f"{ROLE}sink",
            "AWS_ROLE_SESSION_NAME": "kspec",
        },
        "task": {"AWS_CONTAINER_CREDENTIALS_FULL_URI": f"{aws.url}/container/task"},
        "pod": {
            "AWS_CONTAINER_CREDENTIALS_FULL_URI": f"{aws.url}/container/pod",
            "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE": pod,
        },
    }


def variables_of(sources, names):
    """A name that is no source's is a profile's."""
    env = {}
    for name in names:
        env |= sources.get(name) or {**sources["files"], "AWS_PROFILE": name}
    return env


@pytest.mark.parametrize(
    ("names", "principal"),
    [
        (["variables", "alice", "web", "task"], "variables"),
        (["reader", "web", "task"], "alice > reader/kspec"),
        (["files", "web", "task"], "web > sink/kspec"),
        (["files", "task"], "default"),
        (["the partner"], "alice > reader/kspec > partner/mine"),
        (["node"], "instance > node/kspec"),
        (["pod"], "pod"),
        ([], "instance"),
    ],
)
def test_the_chain_chooses_as_botocore_does(aws, front, insert, sources, names, principal):
    env = variables_of(sources, names)
    insert(env=env)
    assert {key.principal for key in front.keys} == {principal}
    asked, aws.requests = aws.requests, []

    with mock.patch.dict(os.environ, {k: str(v) for k, v in (aws.variables | env).items()}):
        os.environ["AWS_DEFAULT_REGION"] = os.environ["AWS_REGION"]
        check(os.environ)
        theirs = botocore.session.Session().get_credentials().get_frozen_credentials()
    assert aws.keys[theirs.access_key].principal == principal
    assert asked == aws.requests


def test_the_spec_names_a_profile_and_a_role(front, insert, sources):
    options = {"profile": "web", "role_arn": f"{ROLE}partner", "external_id": "a&b"}
    insert(env=variables_of(sources, ["variables", "files"]), aws=options)
    assert front.keys[0].principal == "web > pod/kspec > partner/kspec"


def test_a_token_file_may_end_with_a_line_break(kspec, front, insert, sources):
    kspec.write("pod", f"{CONTAINER_TOKEN}\n")
    insert(env=sources["pod"])
    assert front.keys[0].principal == "pod"


def test_a_task_of_ecs_is_asked_past_any_proxy(front, insert):
    insert(env={"AWS_CONTAINER_CREDENTIALS_RELATIVE_URI": "/container/ecs", "http_proxy": NOWHERE})
    assert front.keys[0].principal == "ecs"


def test_no_proxy_reads_a_web_identity_token(front, insert, sources):
    insert(env=sources["web"] | {"http_proxy": NOWHERE, "no_proxy": "", "NO_PROXY": ""})
    assert front.keys[0].principal == "web > sink/kspec"


def test_the_server_judges_an_instances_expired_credentials(aws, front, insert):
    aws.lifetime = -1
    assert "using them until it has newer ones" in insert(3).stderr
    aws.grace = 3600
    insert()
    assert front.keys[0].principal == "instance"


def test_an_instance_without_sessions(kspec, aws, front, insert):
    aws.imds_versions = {1}
    insert()
    assert front.keys[0].principal == "instance"
    assert "HTTP 403" in insert(3, {"AWS_EC2_METADATA_V1_DISABLED": "true"}).stderr
    config = kspec.write("config", "[profile strict]\nec2_metadata_v1_disabled = true\n")
    env = {"AWS_CONFIG_FILE": config, "AWS_DEFAULT_PROFILE": "strict"}
    assert "HTTP 403" in insert(3, env).stderr


def test_an_instance_whose_sessions_do_not_reach_a_container(aws, insert):
    answer, finished = aws.answer, threading.Event()

    def ignore_puts(method, *request):
        if method == "PUT":
            finished.wait()
        return answer(method, *request)

    aws.answer = ignore_puts
    try:
        assert "hop limit has to be 2" in insert(3).stderr
    finally:
        finished.set()


def test_sts_is_verified(insert, front, sources, authority):
    identity, tls = authority.issue("sts"), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(identity.cert, identity.key)
    sts = Aws()
    sts.keys = front.aws.keys
    sts.socket = tls.wrap_socket(sts.socket, True, do_handshake_on_connect=False)
    env = sources["web"] | {"AWS_ENDPOINT_URL_STS": sts.url.replace("http:", "https:")}
    with sts:
        assert "is not trusted; AWS_CA_BUNDLE" in insert(3, env).stderr
        assert not sts.requests
        insert(0, env | {"AWS_CA_BUNDLE": authority.cert})
    assert front.keys[0].principal == "web > sink/kspec"


def test_rotated_keys_are_seen_and_an_emptied_file_is_no_other_identity(
    kspec, aws, front, insert, sources
):
    texts, accepts = ["", f"[default]\n{aws.issue('rotated').lines}"], front.accepts

    def rewrite_and_accept(*login):
        if texts:
            kspec.write("credentials", texts.pop(0))
        return accepts(*login)

    front.accepts, front.throttled = rewrite_and_accept, 2
    assert "no longer has credentials; retrying" in insert(env=sources["files"]).stderr
    assert (front.keys[0].principal, aws.requests) == ("rotated", [])


def test_nothing_is_asked_unless_the_spec_chose_aws(aws, db, insert, sources):
    insert(env=variables_of(sources, ["web", "pod"]), login="password", url=db.url)
    assert (db.count("t"), aws.requests) == (1, [])


@pytest.mark.parametrize(
    ("names", "env", "code", "words"),
    [
        ([], {"AWS_EC2_METADATA_DISABLED": "true"}, 3, "no AWS credentials are in the environment"),
        ([], {"AWS_EC2_METADATA_SERVICE_ENDPOINT": NOWHERE}, 3, f"{NOWHERE} cannot be reached"),
        ([], {"AWS_ACCESS_KEY_ID": "AKID"}, 1, "environment lack the secret access key"),
        (
            ["variables"],
            {"AWS_CREDENTIAL_EXPIRATION": "2020-03-27T23:53:37Z"},
            3,
            "expired at 2020",
        ),
        (["variables"], {"AWS_REGION": None}, 1, "set sink.aws.region, or AWS_REGION"),
        (["variables"], {"AWS_REGION": "eu-west-1a"}, 1, "not a name such as eu-west-1"),
        (["typo"], {}, 1, "profile typo is in neither"),
        (["circle"], {}, 1, "leads in a circle"),
        (["sso"], {}, 1, "has sso_session, which kspec does not support"),
        (["web"], {"AWS_WEB_IDENTITY_TOKEN_FILE": "pod"}, 3, "HTTP 400, InvalidIdentityToken"),
        (["web"], {"AWS_WEB_IDENTITY_TOKEN_FILE": "lost"}, 3, "cannot read the token in lost"),
        (["web"], {"AWS_ROLE_ARN": f"{ROLE}forbidden"}, 3, f"WithWebIdentity for {ROLE}forbidden"),
        (["web"], {"AWS_ENDPOINT_URL_STS": f"http://a:{SECRET}@localhost"}, 1, "sts is not a URL"),
        (
            ["pod"],
            {"AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE": "web"},
            3,
            "no credentials (HTTP 401)",
        ),
    ],
    ids=lambda value: value.replace(NOWHERE, "nobody") if isinstance(value, str) else None,
)
def test_the_step_that_failed_is_named(aws, insert, sources, names, env, code, words):
    assert words in insert(code, variables_of(sources, names) | env).stderr
    assert not [path for path in aws.requests if path.startswith("/latest/")]


def test_what_the_servers_refuse(aws, insert, sources):
    wrong = sources["variables"] | {"AWS_SECRET_ACCESS_KEY": SECRET}
    log = insert(3, wrong, aws={"role_arn": f"{ROLE}sink"}).stderr
    assert "with credentials from the environment (HTTP 403, SignatureDoesNotMatch)" in log
    aws.lifetime = -1
    assert "credentials endpoint expired at" in insert(3, sources["task"]).stderr
    aws.instance_role = None
    assert "the instance has no role" in insert(3).stderr
    aws.failure, aws.requests = (400, "Throttling"), []
    assert "is unavailable (HTTP 400, Throttling)" in insert(3, sources["web"]).stderr
    assert len(aws.requests) == 3
