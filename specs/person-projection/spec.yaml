# Each person's name and streets, as one flat Avro record.
name: person-projection
source:
  brokers: ${KAFKA_BROKERS}
  registry: ${SCHEMA_REGISTRY_URL}
  topics: [people]
  key: string
  value: avro
transforms:
  - sql: >
      INSERT INTO streets
      SELECT name, address.street.*, address.street2.name AS streetName2 FROM people
sink: {dialect: kafka, value: avro, record: com.example.Streets}
tests:
  - name: a second street is optional
    given:
      - key: rick
        value:
          name: Rick
          address: &home {street: {name: Rock St}, city: Leeds, state: WY, zip: LS1, country: UK}
      - value: {name: Ann, address: {<<: *home, street2: {name: Back Lane}}}
    expect:
      - table: streets
        row: {key: rick, value: {name: Rick, name_1: Rock St, streetName2: null}}
      - row: {key: null, value: {name: Ann, name_1: Rock St, streetName2: Back Lane}}
  - name: a tombstone passes through
    given: [{key: rick, value: null}]
    expect: [{op: delete, table: streets, row: {key: rick, value: null}}]
