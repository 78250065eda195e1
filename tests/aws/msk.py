"""Apache Kafka with MSK's login. The broker itself ends each session with its token."""

import base64
import time
import uuid
from pathlib import Path

from tests.support.aws import REGION, Aws, RefusedError
from tests.support.kafka import Kafka, jars
from tests.support.process import run_tool

CONNECT = f"https://kafka.{REGION}.amazonaws.com/?Action=kafka-cluster%3AConnect"


class Judge(Aws):
    """Answers MskLogin.java for the stand-in `aws`. While `reason` is set, it refuses all."""

    def serve(self, aws):
        self.aws, self.reason = aws, None
        self.tokens, self.accepted, self.refusals = [], [], []

    def answer(self, _method, _path, _headers, token):
        self.tokens.append(token.decode())
        try:
            if self.reason:
                raise RefusedError(self.reason)
            url = base64.urlsafe_b64decode(token + b"==").decode()
            key = self.aws.check_url(url, "kafka-cluster", CONNECT)
        except RefusedError as refusal:
            self.refusals.append(str(refusal))
            return 200, f"0 [{uuid.uuid4()}]: {self.reason or 'Access denied'}"
        self.accepted.append(key)
        return 200, f"{int(1000 * (key.expires or time.time() + 900))} {key.principal}"


class Msk(Kafka):
    def __init__(self, judge):
        handler = "listener.name.sasl_ssl.oauthbearer.sasl.server.callback.handler.class"
        super().__init__(f"{handler}=MskLogin\n")
        source = Path(__file__).with_name("MskLogin.java")
        run_tool(["javac", "-proc:none", "-cp", f"{jars()}/*", "-d", self.folder, source])
        self._java[-1] += f":{self.folder}"
        self._java.append(f"-Djudge={judge.url}")
