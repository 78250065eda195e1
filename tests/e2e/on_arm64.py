"""Part of `make test-arm64`: a static binary that an x86-64 kspec has built."""

from tests.e2e.numbered import ID, NOTE, schema
from tests.support.kspec import is_for_arm64
from tests.support.process import run_tool


def test_it_survives_a_kill_and_compiles_a_new_schema(numbered, kspec, producer, db):
    program = kspec.build(numbered.spec(sink={"evolve": True}))
    assert is_for_arm64(program.path)
    assert "INTERP" not in run_tool(["readelf", "--program-headers", program.path])

    numbered.send(2000)
    killed = program.start()
    killed.wait_until(lambda: db.count("numbers"))
    killed.kill()
    wider = schema(ID, NOTE, {"name": "share", "type": "double", "default": 0})
    (last,) = numbered.send(serializer=producer.avro(wider), share=0.1)
    program.run("--until-end")
    assert numbered.stored() == numbered.ids
    assert db.value("SELECT share FROM numbers WHERE id = %s", [last]) == 0.1
