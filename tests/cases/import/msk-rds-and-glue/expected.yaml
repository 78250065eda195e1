# Imported from Confluent's JDBC sink. Stop the connector before this runs.
# Set KAFKA_BROKERS: the worker's bootstrap.servers.
# Set DATABASE_URL: the connector used "postgresql://db.example.com/shop".
name: orders
source:
  brokers: ${KAFKA_BROKERS}
  topics: [orders]
  # The connector's own group, so kspec goes on from its offsets.
  group: connect-orders
  glue: {registry: shop, aws: {region: eu-north-1}}
  value: {format: avro, framing: glue, subjects: Order}
  properties: {security.protocol: SASL_SSL, sasl.mechanism: AWS_MSK_IAM}
  aws: {role_arn: "arn:aws:iam::123456789012:role/reader"}
# Differs: a null stays NULL, where Connect wrote the schema's default.
sink:
  dialect: postgres
  url: ${DATABASE_URL}
  user: ${DATABASE_USER:-sink}
  login: aws_iam
  aws: {region: eu-north-1}
  table: ${topic}
  mode: insert
  tombstones: error
# Of no use to kspec: value.converter.avroRecordType.
