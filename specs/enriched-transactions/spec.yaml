# Card transactions that ksqlDB has joined with their customers, one row for each.
name: enriched-transactions
source:
  brokers: ${KAFKA_BROKERS}
  registry: ${SCHEMA_REGISTRY_URL}
  topics: [TXNS_ENRICHED]
  key: string
  value: avro
transforms:
  - flatten
  - timestamp_converter: {field: TXN_TS, target_type: timestamp}
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  table: ${topic}-01
  create: true
tests:
  - name: the location is flattened and the time becomes a timestamp
    given: [{value: {TXN_TS: 1585353217910, ITEM: Stout, LOCATION: {CITY: Leeds, PLANET: Earth}}}]
    expect:
      - op: insert
        row: {TXN_TS: "2020-03-27T23:53:37.91", ITEM: Stout, LOCATION.CITY: Leeds}
  - name: without a location, its columns are NULL
    given: [{value: {ITEM: Stout}}]
    expect: [{row: {TXN_TS: null, LOCATION.CITY: null, LOCATION.PLANET: null}}]
