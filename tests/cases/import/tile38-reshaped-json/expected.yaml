# Imported from the Tile38 sink. Stop the connector before this runs.
# Set KAFKA_BROKERS: the worker's bootstrap.servers.
# Set TILE38_URL: the connector used "tile38://localhost:9851".
# Set TILE38_PASSWORD: the value of tile38.password.
name: buses
untranslated:
  # Help: declare the fields that they read, as in `value: {format: json, fields: {id: int64}}`
  - transforms reshape JSON that has no schema
source:
  brokers: ${KAFKA_BROKERS}
  topics: [buses]
  # The connector's own group, so kspec goes on from its offsets.
  group: connect-buses
  # Assumed: the config names no key.converter. To take the worker's, import with --worker FILE.
  key: string
  value: {format: json}
transforms:
  - flatten: {delimiter: _}
sink:
  dialect: tile38
  url: ${TILE38_URL}
  password: ${TILE38_PASSWORD}
  # Differs: a value with spaces stays one argument, and `expire` applies to the id that was set,
  #   not to the record's key.
  commands: {buses: {set: SET buses event.id POINT event.at_lat event.at_lon}}
