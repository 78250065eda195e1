curl -u admin:s3cret localhost:8083/connectors -d '{
