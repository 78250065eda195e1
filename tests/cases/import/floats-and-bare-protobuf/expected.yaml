# Imported from Confluent's JDBC sink. Stop the connector before this runs.
# Set KAFKA_BROKERS: the worker's bootstrap.servers.
# Set DATABASE_URL: the connector used "postgresql://db/shop".
name: readings
source:
  brokers: ${KAFKA_BROKERS}
  topics: [readings]
  # The connector's own group, so kspec goes on from its offsets.
  group: connect-readings
  key: float64
  value:
    format: protobuf
    framing: none
    message: Reading
    # Put the .proto file of that message beside the spec, under this name.
    schema: value.proto
# Differs: a null stays NULL, where Connect wrote the schema's default.
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  table: ${topic}
  mode: insert
  keys: [depth]
  keys_from: key
  tombstones: error
