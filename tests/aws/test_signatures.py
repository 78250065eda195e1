"""Signatures and addresses against AWS's own libraries, at a fixed time. Nothing is contacted."""

import base64
import datetime
import json
import random
from unittest import mock
from urllib.parse import parse_qsl, quote

import botocore.session
import pytest
from aws_msk_iam_sasl_signer import MSKAuthTokenProvider
from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import CredentialProvider, Credentials
from botocore.utils import METADATA_BASE_URL, ContainerMetadataFetcher, METADATA_BASE_URL_IPv6

from tests.support import aws_guard
from tests.support.process import BUILD, run_tool

LETTERS = "aZ09-._~ +/=&%?@:é\"'"


def offline(requests, **variables):
    """That program has no way to contact anything, so it alone is shown the default addresses."""
    files = {
        name: aws_guard.GUARD[name] for name in (*aws_guard.FILES, "AWS_EC2_METADATA_DISABLED")
    }
    lines = "\n".join(map(json.dumps, requests))
    return run_tool([BUILD / "tests/aws_offline"], input=lines, env=files | variables).splitlines()


def signers(make):
    """Seeded requests, each with its credentials and with botocore's clock stopped at its time."""
    chance = random.Random(make)

    def text(alphabet=LETTERS):
        return "".join(chance.choices(alphabet, k=chance.randint(1, 90)))

    for _ in range(40):
        request = {
            "make": make,
            "key": text("AKI234"),
            "secret": text(),
            "token": chance.choice([None, text("aZ09+/=")]),
            "region": chance.choice(["us-east-1", "cn-north-1", "us-gov-west-1"]),
            "millis": chance.randrange(1_500_000_000_000, 4_000_000_000_000),
        }
        moment = datetime.datetime.fromtimestamp(request["millis"] // 1000, datetime.UTC)
        with mock.patch("botocore.auth.get_current_datetime", return_value=moment):
            yield request, Credentials(request["key"], request["secret"], request["token"]), text


def parts(url):
    start, _, query = url.partition("?")
    return start, sorted(pair for pair in parse_qsl(query) if pair[0] != "User-Agent")


def test_msk_tokens():
    def decoded(token):
        assert not set(token) & set("+/=")
        return parts(base64.urlsafe_b64decode(token + "==").decode())

    requests, expected = [], []
    for request, credentials, _ in signers("msk"):
        provider = CredentialProvider()
        provider.load = mock.Mock(return_value=credentials)
        token, _ = MSKAuthTokenProvider.generate_auth_token_from_credentials_provider(
            request["region"], provider
        )
        requests.append(request)
        expected.append(decoded(token))
    assert list(map(decoded, offline(requests))) == expected


def test_rds_tokens():
    session, requests, expected = botocore.session.Session(), [], []
    for request, credentials, text in signers("rds"):
        request |= {"host": "shop.c1.us-east-1.rds.amazonaws.com", "port": "5432", "user": text()}
        client = session.create_client(
            "rds",
            request["region"],
            aws_access_key_id=credentials.access_key,
            aws_secret_access_key=credentials.secret_key,
            aws_session_token=credentials.token,
        )
        requests.append(request)
        expected.append(
            parts(client.generate_db_auth_token(request["host"], 5432, request["user"]))
        )
    assert list(map(parts, offline(requests))) == expected


def test_requests():
    requests, expected = [], []
    for request, credentials, text in signers("post"):
        path = "/" + quote(text("ab -é"))
        request |= {"service": "glue", "host": "localhost:4566", "path": path, "body": text()}
        request |= {"type": "application/x-amz-json-1.1", "target": "AWSGlue.GetSchema"}
        headers = {"Content-Type": request["type"], "X-Amz-Target": request["target"]}
        post = AWSRequest("POST", f"http://localhost:4566{path}", headers, request["body"].encode())
        SigV4Auth(credentials, "glue", request["region"]).add_auth(post)
        requests.append(request)
        expected.append(f"authorization:{post.headers['Authorization']}")
    assert offline(requests) == expected


def test_the_addresses_of_services_in_every_partition():
    requests, expected = [], []
    for partition in botocore.session.Session().get_data("endpoints")["partitions"]:
        for region in partition["regions"]:
            requests.append({"make": "endpoint", "service": "sts", "region": region})
            expected.append(f"https://sts.{region}.{partition['dnsSuffix']}")
    assert len(expected) > 30
    assert offline(requests) == expected


def test_the_addresses_for_fips():
    requests, expected = [], []
    for partition in botocore.session.Session().get_data("endpoints")["partitions"]:
        for service in {"sts", "glue"} & set(partition["services"]):
            for region, endpoint in partition["services"][service]["endpoints"].items():
                for variant in endpoint.get("variants", []):
                    if variant["tags"] == ["fips"] and "hostname" in variant:
                        requests.append({"make": "endpoint", "service": service, "region": region})
                        expected.append(f"https://{variant['hostname']}")
    assert "https://sts.us-gov-west-1.amazonaws.com" in expected
    assert offline(requests, AWS_USE_FIPS_ENDPOINT="true") == expected


def test_the_addresses_of_the_instance_and_the_container():
    def address(make, **variables):
        return offline([{"make": make, "region": "eu-west-1"}], **variables)[0]

    assert address("instance") + "/" == METADATA_BASE_URL
    mode = {"AWS_EC2_METADATA_SERVICE_ENDPOINT_MODE": "ipv6"}
    assert address("instance", **mode) + "/" == METADATA_BASE_URL_IPv6
    assert address("container") == ""
    task = address("container", AWS_CONTAINER_CREDENTIALS_RELATIVE_URI="/v2/x")
    assert task == f"http://{ContainerMetadataFetcher.IP_ADDRESS}/v2/x"
    for url in ("http://169.254.170.23/v1", "http://[fd00:ec2::23]/v1", "https://example.com/"):
        assert address("container", AWS_CONTAINER_CREDENTIALS_FULL_URI=url) == url
    for url in ("http://example.com/", "http://127.0.0.1.example.com/"):
        assert "needs https://" in address("container", AWS_CONTAINER_CREDENTIALS_FULL_URI=url)


def test_overrides_in_their_order(tmp_path):
    config = tmp_path / "config"
    config.write_text(
        "[default]\nregion = eu-west-1\nendpoint_url = http://all\nservices = local\n"
        "[services local]\nsts =\n  endpoint_url = http://sts\n"
    )

    def addresses(**variables):
        requests = [{"make": "endpoint", "service": service} for service in ("sts", "glue")]
        return offline(requests, AWS_CONFIG_FILE=str(config), **variables)

    assert addresses() == ["http://sts", "http://all"]
    variables = {"AWS_ENDPOINT_URL": "http://any", "AWS_ENDPOINT_URL_GLUE": "http://glue"}
    assert addresses(**variables) == ["http://any", "http://glue"]


@pytest.mark.parametrize(
    ("host", "region"),
    [
        ("b-1.my-shop-1.a1b2c3.c2.kafka.eu-central-1.amazonaws.com:9098,b-2:9098", "eu-central-1"),
        ("boot-ab12.c1.kafka-serverless.ap-southeast-2.amazonaws.com:9098", "ap-southeast-2"),
        ("my-db-1.cluster-c1.us-gov-west-1.rds.amazonaws.com", "us-gov-west-1"),
        ("shop.c1.rds.cn-north-1.amazonaws.com.cn", "cn-north-1"),
        ("kafka.my-shop-1.example.com:9098", "sa-east-1"),
        ("kafka.my-shop-1.aws.example.com:9098", "sa-east-1"),
    ],
)
def test_a_name_of_aws_gives_the_region(host, region):
    assert offline([{"make": "region", "host": host}], AWS_REGION="sa-east-1") == [region]
