# Imported from Confluent's JDBC sink. Stop the connector before this runs.
# NOT TRANSLATED: transforms.own.type com.example.Encrypt$Value has no counterpart in kspec.
# NOT TRANSLATED: transforms.cast.type org.apache.kafka.connect.transforms.Cast has no counterpart
#   in kspec.
# NOT TRANSLATED: connection.url is for mysql, to which kspec does not write.
# NOT TRANSLATED: insert.mode cannot be "upsret".
# NOT TRANSLATED: pk.mode makes every field a key, without pk.fields.
# NOT TRANSLATED: auto.evolve comes from a config provider, but decides what is compiled.
# NOT TRANSLATED: db.timezone stores times in Europe/Oslo, and kspec stores UTC.
# NOT TRANSLATED: value.converter.schemas.enable is false, so nothing says which columns there are.
# NOT TRANSLATED: auto.craete is not a known option.
# Set KAFKA_BROKERS: the worker's bootstrap.servers.
# Set DATABASE_URL: connection.url, in the form postgresql://host:5432/database.
name: orders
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
