"""The rig and the workloads of MariaDB."""

from dataclasses import replace

from tests.bench.measure import DURABLE_MYSQL
from tests.peer import workloads
from tests.peer.rig import TABLE, Rig
from tests.support import mysql
from tests.support.process import LOOPBACK

SPEEDUP = 2


class MariaDbRig(Rig):
    """The server has a binary log, as most have, and the log's date tells the last commit."""

    login = mysql.USER, mysql.PASSWORD

    def open_database(self, enter):
        return enter(mysql.MySql(mysql.MARIADB, DURABLE_MYSQL, binlog=True)).create_database()

    def jdbc_url(self, workload, settings):
        """MySQL's driver rewrites a batch, and MariaDB's own sends an array of parameters."""
        address = f"{LOOPBACK}:{self.database_port(workload)}/{self.db.name}"
        if settings.rewrite:
            return f"jdbc:mysql://{address}?sslMode=DISABLED&rewriteBatchedStatements=true"
        return f"jdbc:mariadb://{address}?useBulkStmts={str(settings.unnest).lower()}"

    def checkpoint(self):
        self.db.execute(f"RESET MASTER; FLUSH TABLES {TABLE} FOR EXPORT; UNLOCK TABLES")

    def last_commit(self):
        return max(log.stat().st_mtime for log in self.db.server.folder.glob("data/binlog.0*"))

    def digest(self, _topic):
        row = ", ".join(f"QUOTE({name})" for name, _ in self.db.columns(TABLE))
        return self.db.query(f"SELECT count(*), sum(CRC32(CONCAT({row}))) FROM {TABLE}")[0]


def _on_mariadb(workload):
    sink = workload.spec["sink"] | {"dialect": "mysql"}
    return replace(
        workload,
        name=f"mariadb-{workload.name}",
        title=f"{workload.title}, MariaDB",
        spec=workload.spec | {"sink": sink},
        own_speedup=SPEEDUP,
    )


WORKLOADS = {each.name: each for each in map(_on_mariadb, (workloads.NARROW, workloads.UPSERTS))}
