"""Keeps every test away from AWS's real addresses, and from the developer's own credentials.

Each address leads to a loopback port that this process holds and never listens on. A test may put
a server of its own in that place, and nothing else.
"""

import os
import socket
from urllib.parse import urlsplit

_closed = socket.socket()
_closed.bind(("127.0.0.1", 0))
NOWHERE = f"http://127.0.0.1:{_closed.getsockname()[1]}"

ADDRESSES = (
    "AWS_ENDPOINT_URL",  # STS, Glue and every other service
    "AWS_EC2_METADATA_SERVICE_ENDPOINT",
    "AWS_CONTAINER_SERVICE_ENDPOINT",
)
FILES = ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "BOTO_CONFIG")
GUARD = {
    **dict.fromkeys(ADDRESSES, NOWHERE),
    **dict.fromkeys(FILES, os.devnull),
    "AWS_EC2_METADATA_DISABLED": "true",
}


def guard_this_process():
    """For AWS's own libraries, and for whatever inherits the environment."""
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        del os.environ[name]
    os.environ.update(GUARD)


def check(variables):
    """Fails before a program starts with an environment that could lead it to AWS."""
    for name in GUARD:
        assert variables.get(name), f"{name} keeps tests away from AWS, and has to stay set"
    for name, value in variables.items():
        if name in ADDRESSES or name.startswith("AWS_ENDPOINT_URL_") or name.endswith("_FULL_URI"):
            assert urlsplit(value).hostname in ("127.0.0.1", "localhost"), f"{name} is not loopback"
