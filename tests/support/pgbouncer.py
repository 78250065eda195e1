"""PgBouncer in front of one test database, in transaction mode unless told otherwise."""

import contextlib
import os
import signal

from tests.support.postgres import PASSWORD, USER
from tests.support.process import LOOPBACK, Daemon, free_port

# Each transaction goes to the next connection, and finds nothing that the last one left there.
SETTINGS = """
[databases]
{database} = host={host} port={server_port}
[pgbouncer]
listen_addr = {host}
listen_port = {port}
unix_socket_dir =
auth_type = scram-sha-256
auth_file = {users}
pool_mode = {mode}
default_pool_size = {size}
server_round_robin = 1
server_reset_query_always = 1
server_login_retry = 1
"""


@contextlib.contextmanager
def pgbouncer(db, mode="transaction", size=20):
    """Gives the URL that reaches `db` through it."""
    port = free_port()
    settings, users, log = (db.server.folder / f"{db.name}.{end}" for end in ("ini", "txt", "log"))
    users.write_text(f'"{USER}" "{PASSWORD}"\n')
    settings.write_text(
        SETTINGS.format(
            database=db.name,
            host=LOOPBACK,
            server_port=db.server.port,
            port=port,
            users=users,
            mode=mode,
            size=size,
        )
    )
    account = "postgres" if os.geteuid() == 0 else None  # It refuses to run as root.
    daemon = Daemon(["/usr/sbin/pgbouncer", settings], log, user=account)
    try:
        daemon.wait_ready(lambda: "process up" in log.read_text(), "PgBouncer")
        yield f"postgresql://{USER}:{PASSWORD}@{LOOPBACK}:{port}/{db.name}"
    finally:
        daemon.stop(signal.SIGKILL)
