"""Faults of PostgreSQL, and of the way to it. Each returns whether it was seen to take effect."""

import signal

from tests.faults.run import SURGE
from tests.faults.servers import Replica, filled, small_disk
from tests.faults.sinks import TABLE
from tests.support.postgres import DDL_LOCK, USER
from tests.support.process import unique

COMMIT = b"COMMIT\0"
RETRYING = "PostgreSQL.*retrying"
SECONDS_TO_STOP = 10
TYPES = {
    "id": ["bigint", "numeric"],
    "note": ["text", "character varying(80)"],
    "size": ["integer", "bigint", "numeric(12,2)"],
}


def crash(run):
    server, heard = run.db.server, run.fleet.listen()
    logged = len(server.log)
    run.surge()
    server.crash()
    noticed = run.sees(lambda: heard(RETRYING))
    server.start()
    return noticed and "automatic recovery in progress" in server.log[logged:]


def failover(run):
    """To a replica that lacks the last commits, and that is read-only at first."""
    primary = run.db.server
    replica = run.enter_context(Replica(primary))
    replica.stop_following()
    run.surge()
    run.catch_up()
    heard = run.fleet.listen()
    run.surge()
    before = sum(run.progress().values())
    primary.crash()
    run.db.server, run.db.url = replica, replica.url(run.db.name, USER)
    behind = run.db.count("kspec_offsets") and sum(run.progress().values()) < before
    noticed = run.sees(lambda: heard(RETRYING) and "read-only transaction" in replica.log)
    replica.promote()
    return bool(behind) and noticed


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
    return COMMIT in trap.deliver()


def cut_before_commit(run):
    return _around_commit(run, lambda _trap: True)


def cut_after_commit(run):
    """The server commits, and its answer is lost."""
    return _around_commit(run, _commits)


def cut_with_commit_in_flight(run):
    """The COMMIT arrives only once the worker is back, and asks where it stands."""

    def interfere(trap):
        blocked = """SELECT FROM pg_stat_activity AS held, pg_stat_activity AS other
                     WHERE held.client_port = %s AND held.pid = ANY (pg_blocking_pids(other.pid))"""
        trap.cut_client()
        return run.sees(lambda: run.db.query(blocked, [trap.port])) and _commits(trap)

    return _around_commit(run, interfere)


def full_disk(run):
    """For a while, the table lives in a tablespace on a disk of its own."""
    server, space = run.db.server, unique("space")
    run.db.execute(f"VACUUM FULL {TABLE}")  # Or updates may all fit into its free space.
    size = run.db.value("SELECT pg_table_size(%s)", [TABLE]) + (32 << 20)
    move = f"ALTER TABLE {TABLE} SET TABLESPACE"
    with small_disk(size, like=server.folder) as folder:
        server.execute(f"CREATE TABLESPACE {space} OWNER {USER} LOCATION '{folder}'")
        run.db.execute(f"{move} {space}")
        heard = run.fleet.listen()
        run.surge()
        with filled(folder):
            noticed = run.sees(lambda: heard("No space left on device.*retrying"))
        run.catch_up()
        run.db.execute(f"{move} pg_default")
        server.execute(f"DROP TABLESPACE {space}")
        server.execute("CHECKPOINT")  # So that no later recovery looks for the disk.
    return noticed


def long_shutdown(run):
    heard = run.fleet.listen()
    run.surge()
    run.db.server.stop()
    noticed = run.sees(lambda: heard(RETRYING))
    run.outlast_poll_interval()
    run.db.server.start()
    return noticed


def long_silence(run):
    """No byte gets through, and no connection breaks."""
    run.surge()
    for copy in run.fleet.copies:
        copy.proxy.open.clear()
    run.large.send(1)
    written = run.goal()
    run.outlast_poll_interval()
    stalled = not written()
    for copy in run.fleet.copies:
        copy.proxy.open.set()
    return stalled


def alter_table(run):
    """Binary rows for the old type would be garbage in the new one."""
    column = run.chance.choice(list(TYPES))
    old = dict(run.db.columns(TABLE))[column]
    new = run.chance.choice([each for each in TYPES[column] if each != old])
    heard = run.fleet.listen()
    run.surge()
    run.db.execute(f"ALTER TABLE {TABLE} ALTER {column} TYPE {new}")
    return run.sees(lambda: heard("decoding the batch again"))


def race_to_create(run):
    """The table goes away, which stops every copy. The gap is accepted, and two new copies are
    held at the point of creating it."""
    waiting = """SELECT count(DISTINCT application_name) FROM pg_stat_activity
                 WHERE wait_event = 'advisory'"""
    run.victim()
    run.surge()
    run.sink.retire(run.progress)
    stopped = list(run.fleet.copies)
    for copy in stopped:
        run.large.send(SURGE)
        assert "--accept-gap" in copy.process.wait(expect=1).stderr, copy.process
        run.fleet.remove(copy)
    run.program.run("offsets", "--accept-gap", env={"DATABASE_URL": run.db.url})
    with run.db.connect() as gate:
        gate.execute("SELECT pg_advisory_xact_lock(%s::int, %s::int)", DDL_LOCK)
        for _ in stopped:
            run.fleet.add()
        raced = run.sees(lambda: run.db.value(waiting) > 1)
    run.wait(lambda: run.db.count(TABLE), "a new table")
    return raced


def table_lock(run):
    """A copy has to name the backend that is in the way."""
    heard = run.fleet.listen()
    run.surge()
    with run.db.connect() as holder:
        holder.execute(f"LOCK {TABLE} IN SHARE MODE")
        blamed = rf"waiting \d+ s for PostgreSQL.* backend {holder.info.backend_pid} "
        return run.sees(lambda: heard(blamed))


def sigterm_behind_a_lock(run):
    blocked = """SELECT FROM pg_stat_activity
                 WHERE application_name = %s AND wait_event_type = 'Lock'"""
    victim = run.victim()
    run.surge()
    with run.db.connect() as holder:
        holder.execute(f"LOCK {TABLE} IN SHARE MODE")
        run.large.send(SURGE)
        if not run.sees(lambda: run.db.query(blocked, [victim.name])):
            return False
        victim.process.signal(signal.SIGTERM)
        victim.process.wait(timeout=SECONDS_TO_STOP)
        run.fleet.remove(victim)
    run.fleet.add()
    return True


def _set_statement_timeout(server, value):
    server.execute(f"ALTER SYSTEM SET statement_timeout = {value}")
    server.execute("SELECT pg_reload_conf()")


def statement_timeout(run):
    """A trigger holds up any batch of over 60 rows, however its statements divide them."""
    heard = run.fleet.listen()
    _set_statement_timeout(run.db.server, "'700ms'")
    run.db.execute(f"""
        SET LOCAL statement_timeout = 0;
        CREATE FUNCTION dawdle() RETURNS trigger LANGUAGE plpgsql AS $$
            DECLARE seen text = concat(current_setting('dawdle.rows', true), '.');
            BEGIN
                PERFORM set_config('dawdle.rows', seen, true);
                PERFORM pg_sleep(1) WHERE length(seen) > 60;
                RETURN NEW;
            END $$;
        CREATE TRIGGER dawdle BEFORE INSERT ON {TABLE} FOR EACH ROW EXECUTE FUNCTION dawdle()""")
    run.large.send(SURGE)
    noticed = run.sees(lambda: heard("statement timeout") and heard("the next holds at most"))
    before = sum(run.progress().values())
    run.wait(lambda: sum(run.progress().values()) > before + SURGE, "smaller batches to pass")
    run.db.execute("SET LOCAL statement_timeout = 0; DROP FUNCTION dawdle CASCADE")
    _set_statement_timeout(run.db.server, "DEFAULT")
    return noticed
