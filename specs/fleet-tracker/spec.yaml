# Where each train is now. One that has been silent for a minute leaves the map.
name: fleet-tracker
source:
  brokers: ${KAFKA_BROKERS}
  topics: [trains]
  key: string
  value: json
sink:
  dialect: tile38
  url: ${TILE38_URL}
  password: ${TILE38_PASSWORD:-}
  commands:
    trains: {set: "trains event.id FIELD route event.route POINT event.lat event.lon", expire: 60s}
errors: skip
tests:
  - name: a position becomes a point, and a tombstone removes it
    given:
      - {key: IC 21, value: {id: IC 21, route: 66, lat: 52.379, lon: 4.9}}
      - {key: IC 21, value: null}
    expect:
      - row: {command: [SET, trains, IC 21, FIELD, route, 66, EX, 60, POINT, 52.379, 4.9]}
      - row: {command: [DEL, trains, IC 21]}
  - name: latitude 999 is a bad record
    given: [{value: {id: a, route: 66, lat: 999, lon: 4.9}}]
    expect: [{op: error, error: not a latitude}]
