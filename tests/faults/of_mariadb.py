"""Faults of MariaDB, and of the way to it. Each returns whether it was seen to take effect."""

from tests.faults.of_copies import is_replaced
from tests.faults.run import SURGE
from tests.faults.sinks import TABLE

COMMIT = rb"\x03COMMIT;"  # At the start of a query.
RETRYING = "MySQL.*retrying"
TYPES = {
    "id": ["bigint", "decimal(20,0)"],
    "note": ["longtext", "varchar(80)"],
    "size": ["int", "bigint", "decimal(12,2)"],
}


def _restart(run, end, outlasts=False):
    heard = run.fleet.listen()
    run.surge()
    end()
    noticed = run.sees(lambda: heard(RETRYING))
    if outlasts:
        run.outlast_poll_interval()
    run.db.server.start()
    return noticed


def crash(run):
    """The server does not wait for its disk, so it loses its last commits, offsets and all."""
    return _restart(run, run.db.server.crash)


def long_shutdown(run):
    return _restart(run, run.db.server.stop, outlasts=True)


def read_only(run):
    """As after a failover."""
    heard = run.fleet.listen()
    run.surge()
    run.db.server.configure({"read_only": 1})
    run.large.send(SURGE)
    noticed = run.sees(lambda: heard("read-only.*retrying"))
    run.db.server.configure({"read_only": 0})
    return noticed


def kill_sessions(run):
    heard = run.fleet.listen()
    run.surge()
    run.db.end_sessions()
    return run.sees(lambda: heard(RETRYING))


def _around_commit(run, interfere):
    victim = run.victim()
    heard = run.fleet.listen(victim)
    with victim.proxy.trap(COMMIT, early=True) as trap:
        if not run.sees(lambda: trap.sprung):
            return False
        done = interfere(trap)
        trap.cut()
    return done and run.sees(lambda: heard(RETRYING))


def _commits(trap):
    """An answer of OK starts with a zero, after the packet's header."""
    return trap.deliver()[4:5] == b"\0"


def cut_before_commit(run):
    return _around_commit(run, lambda _trap: True)


def cut_after_commit(run):
    """The server commits, and its answer is lost."""
    return _around_commit(run, _commits)


def cut_with_commit_in_flight(run):
    """The COMMIT arrives only once the worker is back, and asks where it stands."""

    def interfere(trap):
        trap.cut_client()
        return run.sees(run.db.lock_waits) and _commits(trap)

    return _around_commit(run, interfere)


def sigstop_in_mid_write(run):
    """Its session keeps the offsets locked, until the server ends it."""
    victim = run.victim()
    with victim.proxy.trap(COMMIT, early=True) as trap:
        if not run.sees(lambda: trap.sprung):
            return False
        with victim.frozen():
            blocked = run.sees(run.db.lock_waits)
            return is_replaced(run, victim) and blocked


def alter_table(run):
    column = run.chance.choice(list(TYPES))
    old = dict(run.db.columns(TABLE))[column]
    new = run.chance.choice([each for each in TYPES[column] if not old.startswith(each)])
    heard = run.fleet.listen()
    run.surge()
    run.db.execute(f"ALTER TABLE {TABLE} MODIFY {column} {new}")
    return run.sees(lambda: heard("decoding the batch again"))


def table_lock(run):
    """A copy has to say what its session waits for."""
    heard = run.fleet.listen()
    run.surge()
    with run.db.connect() as holder:
        holder.query(f"LOCK TABLES {TABLE} WRITE")
        return run.sees(lambda: heard(r"waiting \d+ s for MySQL.*metadata lock"))
