# Imported from the Tile38 sink. Stop the connector before this runs.
# Set KAFKA_BROKERS: the connector used "kafka-1.example.com:9093,kafka-2.example.com:9093".
# Set TILE38_URL: the connector used "tile38://geo.example.com:9851".
# Set TILE38_PASSWORD: as in Connect's environment.
# Set KAFKA_USER: the username in sasl.jaas.config.
# Set KAFKA_PASSWORD: the password in sasl.jaas.config.
name: bus-positions
source:
  brokers: ${KAFKA_BROKERS}
  topics: [buses, stops]
  # The connector's own group, so kspec goes on from its offsets.
  group: connect-bus-positions
  key: string
  value:
    format: json
    fields: {id: json, line: json, at.lat: json, at.lon: json, name: json, lat: json, lon: json}
  properties:
    security.protocol: SASL_SSL
    sasl.mechanism: SCRAM-SHA-512
    sasl.username: ${KAFKA_USER}
    sasl.password: ${KAFKA_PASSWORD}
transforms:
  - remove_whitespace: {field: name}
    when: $topic = 'stops'
sink:
  dialect: tile38
  url: ${TILE38_URL}
  password: ${TILE38_PASSWORD}
  # Differs: a value with spaces stays one argument, and `expire` applies to the id that was set,
  #   not to the record's key.
  commands:
    buses:
      set: SET buses event.id FIELD line event.line POINT event.at.lat event.at.lon
      expire: 30s
    stops: {set: SET stops event.name POINT event.lat event.lon}
errors:
  # Differs: 1000 bad records in a row (max_consecutive) stop kspec, and so does a schema that does
  #   not fit (incompatible_schema).
  action: skip
