"""The examples for Prometheus, Grafana and KEDA, against Prometheus and a running pipeline."""

import json
import re

import yaml

from tests.e2e.numbered import HASTY
from tests.e2e.test_metrics import Pages
from tests.support import change_events, prometheus
from tests.support.process import LOOPBACK, ROOT, run_tool

MONITORING, DEPLOY = ROOT / "examples/monitoring", ROOT / "examples/deploy"
JOB = "orders-sink"
SELECTOR = re.compile(r"\b(?:kspec_\w+|up\b)(?:\{[^}]*\})?")


def load(path):
    return yaml.safe_load(path.read_text())


def rules():
    return load(MONITORING / "alerts.yml")["groups"][0]["rules"]


def trigger(name):
    scaler, deployment = load(DEPLOY / name), load(DEPLOY / "kubernetes.yaml")
    assert scaler["spec"]["scaleTargetRef"]["name"] == deployment["metadata"]["name"] == JOB
    return scaler["spec"]["triggers"][0]["metadata"]


def panel_queries():
    """Each with its legend, and with its variables filled in as Grafana would."""
    for panel in json.loads((MONITORING / "dashboard.json").read_text())["panels"]:
        for target in panel["targets"]:
            query = re.sub(r"\$__(rate_interval|range)\b", "1m", target["expr"])
            yield query.replace("$job", JOB), target.get("legendFormat", "")


def test_promtool_takes_the_config_and_each_alert_fires_when_it_should():
    promtool = prometheus.program("promtool")
    run_tool([promtool, "check", "config", MONITORING / "prometheus.yml"])
    run_tool([promtool, "test", "rules", MONITORING / "alerts_test.yml"])
    tests = load(MONITORING / "alerts_test.yml")["tests"]
    checks = [check for test in tests for check in test["alert_rule_test"]]
    fired = {check["alertname"] for check in checks if check["exp_alerts"]}
    assert fired == {rule["alert"] for rule in rules()}


def test_the_pod_monitor_finds_the_deployments_port_and_names_its_job():
    monitor = load(DEPLOY / "pod-monitor.yaml")["spec"]
    pod = load(DEPLOY / "kubernetes.yaml")["spec"]["template"]
    assert monitor["selector"]["matchLabels"] == pod["metadata"]["labels"]
    assert pod["metadata"]["labels"][monitor["jobLabel"]] == JOB
    (port,) = pod["spec"]["containers"][0]["ports"]
    assert monitor["podMetricsEndpoints"] == [{"port": port["name"]}]


def test_every_query_finds_the_metrics_of_a_running_pipeline(kspec, producer, topic, db):
    """It is a replica, which has one metric more than others."""
    change_events.send(producer, topic, range(3))
    runtime = {"metrics": f"{LOOPBACK}:0"}
    running = kspec.start("run", kspec.spec(change_events.spec(topic) | {"runtime": runtime}))
    pages = Pages(running)
    pages.wait_for_written(3)
    pages.wait_for_lag({"0": 0})
    page = pages.get("/metrics")[1]
    run_tool([prometheus.program("promtool"), "check", "metrics"], input=page)

    panels, scaling = list(panel_queries()), trigger("keda-prometheus.yaml")["query"]
    with prometheus.scraping(kspec.folder, JOB, pages.port) as ask:
        for query, legend in panels:
            found = running.wait_until(lambda query=query: ask(query), query)
            assert set(re.findall(r"\{\{(\w+)\}\}", legend)) <= set(found[0]["metric"]), query
        for rule in rules():
            assert running.wait_until(lambda rule=rule: ask(rule["expr"]) == [], rule["alert"])
            for selector in SELECTOR.findall(rule["expr"]):
                running.wait_until(lambda selector=selector: ask(selector), selector)
        assert [each["value"][1] for each in running.wait_until(lambda: ask(scaling))] == ["0"]
    running.stop()

    shown = " ".join(query for query, _ in panels)
    assert not [name for name in re.findall(r"^# TYPE (\w+)", page, re.M) if name not in shown]


def test_keda_finds_the_lag_in_the_group_that_it_names(kspec, kafka, producer, topic, db):
    """The broker is shared, so a unique name takes the place of "orders"."""
    watched = {name: text.replace("orders", topic) for name, text in trigger("keda.yaml").items()}
    spec = yaml.safe_load((DEPLOY / "orders.yaml").read_text().replace("orders", topic))
    spec["source"]["properties"] = HASTY
    running = kspec.start("run", kspec.spec(spec, topic), env={"METRICS_ADDRESS": f"{LOOPBACK}:0"})

    def lag():
        committed = kafka.committed(watched["consumerGroup"]).get((watched["topic"], 0), 0)
        return kafka.end_offset(topic) - committed

    producer.produce(topic, [{"id": 1}] * 3)
    running.wait_until(lambda: lag() == 0, "the group's offset")
    with db.connect() as blocker:
        blocker.execute(f'LOCK "{topic}"')
        producer.produce(topic, [{"id": 2}] * 5)
        Pages(running).wait_for_lag({"0": 5})
        assert lag() == 5
    running.wait_until(lambda: lag() == 0, "the group's offset")
    running.stop()
