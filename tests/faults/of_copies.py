"""Faults of the copies themselves. Each returns whether it was seen to take effect."""

import signal
import time

ADVANCE = rb"(?i)UPDATE \S*kspec_offsets"
# The first bytes of a COPY's data, or the start of an upsert.
ROWS = {"insert": rb"(?s)PGCOPY\n.{40}", "upsert": rb"INSERT INTO \S*numbers"}


def sigkill(run):
    victim = run.victim()
    run.surge()
    time.sleep(run.chance.uniform(0, 0.02))
    victim.process.kill()
    run.fleet.remove(victim)
    run.fleet.add()
    return victim.process.returncode == -signal.SIGKILL


def rebalance(run):
    """A third copy joins, or one of three leaves."""
    victim = run.victim()
    run.surge()
    if len(run.fleet.copies) > 2:
        run.fleet.stop(victim)
    else:
        run.fleet.add()
    return run.sees(run.fleet.all_at_work)


def is_replaced(run, victim):
    """The group gives up on a frozen copy, and the others write what it had in hand."""
    others = {copy.name for copy in run.fleet.copies} - {victim.name}
    replaced = run.sees(lambda: run.fleet.owners() == others)
    run.catch_up()
    return replaced


def sigstop(run):
    victim = run.victim()
    run.surge()
    with victim.frozen():
        return is_replaced(run, victim)


def sigstop_before_a_write(run):
    """The batch reaches the server after its new owner has written it."""
    victim = run.victim()
    with victim.proxy.trap(ADVANCE, early=True) as trap:
        if not run.sees(lambda: trap.sprung):
            return False
        with victim.frozen():
            return is_replaced(run, victim)


def sigstop_in_mid_write(run):
    """Its backend keeps the offsets locked, in a COPY if there is one, until another ends it."""
    backend = """SELECT pid IN (SELECT pid FROM pg_stat_progress_copy) FROM pg_stat_activity
                 WHERE client_port = %s AND backend_xid IS NOT NULL"""
    victim = run.victim()
    with victim.proxy.trap(ROWS[run.mode]) as trap:
        if not run.sees(lambda: trap.sprung):
            return False
        with victim.frozen():
            stuck = run.sees(
                lambda: run.db.query(backend, [trap.port]) == [(run.mode == "insert",)]
            )
            return is_replaced(run, victim) and stuck and not run.db.query(backend, [trap.port])
