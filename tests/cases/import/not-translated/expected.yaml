# Imported from Confluent's JDBC sink. Stop the connector before this runs.
# Set KAFKA_BROKERS: the worker's bootstrap.servers.
# Set DATABASE_URL: connection.url, in the form postgresql://host:5432/database.
name: orders
untranslated:
  # Help: see whether sql, keep_if or routes can do its work, and add that by hand
  - transforms.own.type com.example.Encrypt$Value has no counterpart in kspec
  # Help: most of Connect's transforms end with $Key or $Value; a shell may have eaten it
  - transforms.cast.type org.apache.kafka.connect.transforms.Cast has no counterpart in kspec
  # Help: kspec writes to PostgreSQL, MySQL, SQLite, Oracle and Netezza; this spec is for PostgreSQL
  - connection.url is for mssql, to which kspec does not write
  # Help: did you mean "upsert"?
  - insert.mode cannot be "upsret"
  # Help: write its value into the config, and import again
  - auto.evolve comes from a config provider, but decides what is compiled
  # Help: name them, as in `value: {format: json, fields: {id: int64}}`
  - value.converter.schemas.enable is false, so nothing says which columns there are
source:
  brokers: ${KAFKA_BROKERS}
  topics: [orders]
  # The connector's own group, so kspec goes on from its offsets.
  group: connect-orders
  value: json
# Differs: a null stays NULL, where Connect wrote the schema's default.
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  table: ${topic}
  mode: insert
  tombstones: error
  # Differs: Connect also moved dates and times of day into this zone, and kspec keeps them as they
  #   are.
  time_zone: Europe/Oslo
# Ignored by Connect too: auto.craete (a slip for auto.create?).
