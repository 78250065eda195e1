"""Apache Kafka: one KRaft node that listens with PLAINTEXT, SASL_SSL and mutual TLS.

`python -m tests.support.kafka` keeps one running, for the tests to share through KSPEC_TEST_KAFKA.
"""

import base64
import contextlib
import fcntl
import hashlib
import json
import os
import shutil
import signal
import tempfile
import uuid
from pathlib import Path

from confluent_kafka import (
    Consumer,
    ConsumerGroupTopicPartitions,
    IsolationLevel,
    KafkaError,
    KafkaException,
    TopicPartition,
)
from confluent_kafka.admin import (
    AdminClient,
    AlterConfigOpType,
    ConfigEntry,
    ConfigResource,
    NewTopic,
    OffsetSpec,
)

from tests.support import process
from tests.support.process import CACHE, LOOPBACK, PATIENCE, Daemon, run_tool, unique, wait_until
from tests.support.tls import Authority

USER = "kspec"
PASSWORD = "kafka-s3cret"
POM = Path(__file__).with_name("pom.xml")
DEPENDENCY_PLUGIN = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1"
COPY_JARS = f"{DEPENDENCY_PLUGIN}:copy-dependencies"
JVM = ["-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData"]

# KSPEC_TEST_PROTOCOL=consumer puts the groups of most tests under that protocol.
PROTOCOL = os.environ.get("KSPEC_TEST_PROTOCOL", "classic")
SESSION = "session.timeout.ms", "heartbeat.interval.ms"

# The broker takes unsigned tokens, but checks their scope, and ends a session with its token.
SCOPE = "kafka"
SECURITY = "org.apache.kafka.common.security"
LOGINS = {
    "plain_login": f'{SECURITY}.plain.PlainLoginModule required user_{USER}="{PASSWORD}"',
    "scram_login": f"{SECURITY}.scram.ScramLoginModule required",
    "oauth_login": f"{SECURITY}.oauthbearer.OAuthBearerLoginModule required"
    f' unsecuredLoginStringClaim_sub="broker" unsecuredValidatorRequiredScope="{SCOPE}"',
}

# No retention: it goes by the records' timestamps, and some tests' are years old.
# The listener DISTANT is reached through the proxy of delay.py.
SETTINGS = """
process.roles=broker,controller
node.id=1
controller.quorum.voters=1@{controller}
controller.listener.names=CONTROLLER
listeners=PLAINTEXT://{plain},SASL_SSL://{secure},SSL://{mutual},\
DISTANT://{distant},CONTROLLER://{controller}
advertised.listeners=PLAINTEXT://{plain},SASL_SSL://{secure},SSL://{mutual},DISTANT://{proxy}
listener.security.protocol.map=PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL,SSL:SSL,\
DISTANT:PLAINTEXT,CONTROLLER:PLAINTEXT
sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256,SCRAM-SHA-512,OAUTHBEARER
listener.name.sasl_ssl.plain.sasl.jaas.config={plain_login};
listener.name.sasl_ssl.oauthbearer.sasl.jaas.config={oauth_login};
listener.name.sasl_ssl.oauthbearer.connections.max.reauth.ms=3600000
listener.name.sasl_ssl.scram-sha-256.sasl.jaas.config={scram_login};
listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config={scram_login};
ssl.keystore.type=PEM
ssl.keystore.location=keystore.pem
listener.name.ssl.ssl.client.auth=required
ssl.truststore.type=PEM
ssl.truststore.location=ca.pem
log.dirs=data
log.cleaner.backoff.ms=200
log.cleaner.dedupe.buffer.size=4194304
log.index.size.max.bytes=1048576
log.retention.ms=-1
message.max.bytes=33554432
auto.create.topics.enable=false
num.io.threads=2
num.network.threads=1
broker.heartbeat.interval.ms=500
broker.session.timeout.ms=4000
group.consumer.heartbeat.interval.ms=100
group.consumer.max.session.timeout.ms=120000
group.consumer.min.heartbeat.interval.ms=100
group.consumer.min.session.timeout.ms=500
group.coordinator.append.linger.ms=0
group.initial.rebalance.delay.ms=0
group.min.session.timeout.ms=500
offsets.topic.num.partitions=1
offsets.topic.replication.factor=1
transaction.abort.timed.out.transaction.cleanup.interval.ms=500
transaction.state.log.num.partitions=1
transaction.state.log.replication.factor=1
transaction.state.log.min.isr=1
"""


def install_java():
    if not (shutil.which("java") and shutil.which("mvn")):
        run_tool([process.ROOT / "tools/install-packages", "default-jre-headless", "maven"])


def fetched(name, fetch):
    """A folder of the cache, which `fetch(folder)` fills with Maven on first use."""
    folder = CACHE / name
    CACHE.mkdir(parents=True, exist_ok=True)
    with (CACHE / "kafka.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        install_java()
        if not folder.exists():
            partial = folder.with_suffix(".partial")
            fetch(partial)
            partial.rename(folder)
    return folder


def jars(pom=POM):
    """The folder of the jars that `pom` names."""

    def copy(folder):
        run_tool(["mvn", "-B", "-q", "-f", pom, COPY_JARS, f"-DoutputDirectory={folder}"])

    return fetched(f"kafka-{hashlib.sha256(pom.read_bytes()).hexdigest()[:12]}", copy)


def observer(kafka, group):
    """A consumer that only asks for a group's offsets, without waiting for transactions.

    The admin client of librdkafka 2.16 can crash if it asks while the coordinator is loading.
    """
    quick = {"isolation.level": "read_uncommitted", "reconnect.backoff.max.ms": 200}
    return Consumer(
        {"bootstrap.servers": kafka.brokers, "group.id": group, "log_level": 0, **quick}
    )


def observe(consumer, places):
    """An observer's offsets by topic and partition; none while the broker does not answer."""
    try:
        found = consumer.committed([TopicPartition(*place) for place in places], 2)
    except KafkaException:
        return {}
    return {(each.topic, each.partition): each.offset for each in found}


class Brokers:
    """What tests ask of any cluster."""

    def __init__(self, brokers):
        self.brokers = brokers
        self._client = {"bootstrap.servers": self.brokers, "log_level": 0}
        self.admin = self._new_admin()

    def _new_admin(self):
        return AdminClient({**self._client, "allow.auto.create.topics": False})

    def create_topic(self, name=None, partitions=1, config=None):
        """Returns the name, a unique one by default, once every partition takes records."""
        name = name or unique("topic")
        self._create(name, partitions, config)
        wait_until(lambda: self._serves(name, partitions), f"the leaders of {name}")
        return name

    def create_topics(self, names):
        """Many at once, with one partition each."""
        self._create_all(names)
        for name in names:
            wait_until(lambda name=name: self._serves(name, 1), f"the leader of {name}")
        return names

    def _create_all(self, names):
        for name in names:
            self._create(name, 1, None)

    def _serves(self, topic, partitions):
        """A broker names itself as leader before it has opened the log. A producer that it turns
        away meanwhile can send its records again in another order."""
        found = self.admin.list_topics(topic, PATIENCE).topics[topic].partitions.values()
        if sum(partition.leader >= 0 for partition in found) != partitions:
            return False
        ends = {TopicPartition(topic, each.id): OffsetSpec.latest() for each in found}
        return not any(end.exception(PATIENCE) for end in self.admin.list_offsets(ends).values())

    def delete_topic(self, name):
        self._delete(name)
        wait_until(
            lambda: self.admin.list_topics(name, PATIENCE).topics[name].error,
            f"the deletion of {name}",
        )

    def consume(self, topic):
        """Every committed message now in the topic, by partition and offset."""
        options = {"group.id": unique("reader"), "enable.partition.eof": True}
        consumer = Consumer({**self._client, **options, "fetch.wait.max.ms": 10})
        unfinished = set(consumer.list_topics(topic, PATIENCE).topics[topic].partitions)
        consumer.assign([TopicPartition(topic, partition, 0) for partition in unfinished])
        messages = []
        while unfinished:
            message = consumer.poll(PATIENCE)
            assert message is not None, f"no answer from the broker about {topic}"
            if message.error():
                assert message.error().code() == KafkaError._PARTITION_EOF, message.error()
                unfinished.discard(message.partition())
            else:
                messages.append(message)
        consumer.close()
        return sorted(messages, key=lambda message: (message.partition(), message.offset()))

    def consume_settled(self, topic):
        """The same once no transaction is open: a commit returns before its markers are written."""
        partitions = self.admin.list_topics(topic, PATIENCE).topics[topic].partitions
        request = {TopicPartition(topic, each): OffsetSpec.latest() for each in partitions}

        def ends(level):
            answers = self.admin.list_offsets(request, isolation_level=level)
            return [answers[place].result(PATIENCE).offset for place in request]

        wait_until(
            lambda: ends(IsolationLevel.READ_COMMITTED) == ends(IsolationLevel.READ_UNCOMMITTED),
            f"the end of the transactions in {topic}",
        )
        return self.consume(topic)

    def end_offset(self, topic):
        """Of the first partition, with any open transaction."""
        place = TopicPartition(topic, 0)
        return self.admin.list_offsets({place: OffsetSpec.latest()})[place].result(PATIENCE).offset

    def member_properties(self, group, properties):
        """Under the consumer protocol, the session's length becomes a setting of the group."""
        if properties.get("group.protocol", PROTOCOL) != "consumer":
            return properties
        changes = [
            ConfigEntry(f"consumer.{name}", str(value), incremental_operation=AlterConfigOpType.SET)
            for name, value in properties.items()
            if name in SESSION
        ]
        request = ConfigResource("group", group, incremental_configs=changes)
        self.admin.incremental_alter_configs([request])[request].result(PATIENCE)
        classic = *SESSION, "partition.assignment.strategy"
        kept = {name: value for name, value in properties.items() if name not in classic}
        return {**kept, "group.protocol": "consumer"}

    def committed(self, group):
        """The group's offsets, as {(topic, partition): offset}."""
        request = self.admin.list_consumer_group_offsets([ConsumerGroupTopicPartitions(group)])
        found = request[group].result(PATIENCE).topic_partitions
        return {(each.topic, each.partition): each.offset for each in found}

    def commit(self, group, offsets):
        """Commits {(topic, partition): offset}, as some other consumer would."""
        consumer = Consumer({**self._client, "group.id": group})
        positions = [TopicPartition(*place, offset) for place, offset in offsets.items()]
        consumer.commit(offsets=positions, asynchronous=False)
        consumer.close()


class Cluster(Brokers):
    """A running Apache Kafka, whose folder has its addresses and a client's certificate."""

    def __init__(self, folder):
        self.folder = Path(folder)
        self.addresses = json.loads((self.folder / "addresses.json").read_text())
        self.secure_brokers = self.addresses["secure"]
        self.controller = self.addresses["controller"]
        self.secure_properties = {
            "security.protocol": "SASL_SSL",
            "sasl.mechanism": "SCRAM-SHA-512",
            "sasl.username": USER,
            "sasl.password": PASSWORD,
            "ssl.ca.location": str(self.folder / "ca.pem"),
        }
        super().__init__(self.addresses["plain"])

    def _create(self, name, partitions, config):
        request = NewTopic(name, partitions, 1, config=config or {})
        self.admin.create_topics([request])[name].result(PATIENCE)

    def _create_all(self, names):
        for creation in self.admin.create_topics([NewTopic(name, 1, 1) for name in names]).values():
            creation.result(PATIENCE)

    def _delete(self, name):
        self.delete_topics([name])

    def delete_topics(self, names):
        for deletion in self.admin.delete_topics(names).values():
            deletion.result(PATIENCE)

    def delete_records(self, topic, before):
        """From the first partition."""
        (deletion,) = self.admin.delete_records([TopicPartition(topic, 0, before)]).values()
        deletion.result(PATIENCE)


class Kafka(Cluster):
    """A broker of the caller's own, as a context manager. `settings` override the usual lines."""

    def __init__(self, settings=""):
        self._java = ["java", *JVM, "-cp", f"{jars()}/*"]
        self._daemon = None
        folder = Path(tempfile.mkdtemp(prefix="kspec-kafka-"))
        addresses = {
            listener: f"{LOOPBACK}:{process.free_port()}"
            for listener in ("plain", "secure", "mutual", "controller", "distant", "proxy")
        }
        authority = Authority(folder)
        identity = authority.issue("broker")
        authority.issue("client")
        (folder / "addresses.json").write_text(json.dumps(addresses))
        settings = (SETTINGS + settings).format(**LOGINS, **addresses)
        (folder / "server.properties").write_text(settings)
        (folder / "keystore.pem").write_text(identity.key.read_text() + identity.cert.read_text())
        super().__init__(folder)

    def __enter__(self):
        try:
            self.format_storage()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def format_storage(self):
        cluster_id = base64.urlsafe_b64encode(uuid.uuid4().bytes).decode().rstrip("=")
        users = [
            f"--add-scram=SCRAM-SHA-{bits}=[name={USER},password={PASSWORD}]" for bits in (256, 512)
        ]
        options = ["--config=server.properties", f"--cluster-id={cluster_id}", *users]
        run_tool([*self._java, "kafka.tools.StorageTool", "format", *options], cwd=self.folder)

    @property
    def running(self):
        return bool(self._daemon and self._daemon.running)

    def launch(self):
        log = self.folder / "log"
        log.write_text("")
        self._daemon = Daemon([*self._java, "kafka.Kafka", "server.properties"], log)

    def wait_ready(self):
        log = self._daemon.log
        self._daemon.wait_ready(lambda: "Kafka Server started" in log.read_text(), "Kafka")

    def start(self):
        """Returns once the groups' coordinator answers."""
        self.launch()
        self.wait_ready()
        with contextlib.closing(observer(self, "any")) as consumer:
            wait_until(lambda: observe(consumer, [("any", 0)]), "the coordinator")
        self.admin = self._new_admin()  # The last one is backing off for seconds.

    def shut_down(self):
        self._daemon.stop(signal.SIGTERM)

    def stop(self):
        if self._daemon:
            self._daemon.stop(signal.SIGKILL)


def shared_kafka():
    """A context manager for the broker that KSPEC_TEST_KAFKA names, or else for a new one."""
    folder = os.environ.get("KSPEC_TEST_KAFKA")
    return contextlib.nullcontext(Cluster(folder)) if folder else Kafka()


if __name__ == "__main__":
    process.exit_on_sigterm()
    with Kafka() as shared:
        print(f"export KSPEC_TEST_KAFKA={shared.folder}", flush=True)
        signal.pause()
