FIELD=a
if [ -n "$WIDE" ]; then FIELD=b; fi
curl -u admin:s3cret localhost:8083/connectors -d "{\"name\": \"orders\", \"config\": {
  \"connector.class\": \"JdbcSink\", \"topics\": \"orders\",
  \"connection.url\": \"jdbc:sqlite:shop.db\", \"fields.whitelist\": \"$FIELD\",
  \"transforms\": \"flat\", \"transforms.flat.type\": \"Flatten$Value\"}}"
