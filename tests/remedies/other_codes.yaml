# The codes that have no entry under mistakes/.

applied elsewhere:
  K0030: e2e/test_plain_text.py::test_a_kafka_login_needs_its_protocol
  K0110: e2e/test_registry.py::test_a_rule_is_an_error_until_the_spec_ignores_it
  K0112: e2e/test_versions.py::test_a_key_does_not_take_its_schema_id_to_another_registry
  K0113: e2e/test_versions.py::test_a_column_that_cannot_be_cleared_is_an_error
  K0224: cases/hiding/hash-in-payload-mended
  K0250: e2e/test_type_remedies.py::test_a_cast_that_does_not_exist
  K0327: cases/transforms/undeclared-under-when-mended
  K0328: cases/debezium/replica-identity
  K0402: e2e/test_type_remedies.py::test_warnings_about_names_and_types
  K0424: e2e/test_type_remedies.py::test_a_type_that_cannot_be_checked
  K0450: e2e/test_type_remedies.py::test_converting_the_field
  K0470: e2e/test_obstacles.py::test_keys_that_are_part_of_a_unique_key
  K0471: e2e/test_obstacles.py::test_insert_ignore_with_nothing_to_clash_in
  K0480: e2e/test_early_rows.py::test_check_says_where_it_cannot_promise_that
  K0500: e2e/test_destinations.py::test_check_refuses_two_specs_of_one_group
  K0601: cases/hiding/when-null-mended
  K0602: cases/hiding/misses-mended

no change to a spec:
  K0002: The file is saved again, with the same text.
  K0006: The help says what is too large, and only the author knows what to leave out.
  K0090: It is about a schema, a lock or a connector's config.
  K0091: It is about a schema, a lock or a connector's config.
  K0153: It is about a sample record.
  K0160: The way out is a command.
  K0161: The way out is a command.
  K0170: The help says what happened in the test.
  K0324: Only the author knows which of 10,000 fields to keep.
  K0415: Nothing is wrong, and the program makes the check.
  K0416: The way out is SQL, which e2e/test_privileges.py runs.
  K0472: The way out is SQL, which e2e/test_obstacles.py runs.
  K0473: The way out is SQL, which e2e/test_obstacles.py runs.
  K0800: It is about a connector's config.
  K0801: It is about a connector's config.
  K0802: It is about a connector's config, and the spec then has K0803.
