# Decimals as Connect's sources write them. Those that fit become integers and doubles; the rest
# keep every digit.
name: source-decimals
source:
  brokers: ${KAFKA_BROKERS}
  registry: ${SCHEMA_REGISTRY_URL}
  topics: [mssql-amounts, oracle-amounts, postgres-amounts]
  value: avro
transforms:
  - numeric_mapping: best_fit
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  identifiers: snake_case
  create: true
tests:
  - name: SQL Server's DECIMAL(5,0), DECIMAL(5,2) and DECIMAL(38,0)
    given:
      - topic: mssql-amounts
        value: {TXN_ID: 42, AMOUNT: 100.01, SERIAL: 99999999999999999999999999999999999999}
    expect:
      - table: mssql_amounts
        row: {txn_id: 42, amount: 100.01, serial: 99999999999999999999999999999999999999}
  - name: Oracle's NUMBER, which has a scale of 127
    given: [{topic: oracle-amounts, value: {TXN_ID: 42, AMOUNT: 100.07}}]
    expect: [{table: oracle_amounts, row: {txn_id: 42, amount: 100.07}}]
  - name: PostgreSQL's plain NUMERIC, whose values each bring their scale
    given: [{topic: postgres-amounts, value: {txn_id: 42, amount: {scale: 3, value: JxE=}}}]
    expect: [{table: postgres_amounts, row: {txn_id: 42, amount: 10.001}}]
