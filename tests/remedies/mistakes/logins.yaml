- code: K0023
  command: &check [check, spec.yaml]
  source: {properties: {security.protocol: SASL_SSL, sasl.mechanism: aws-msk-iam}}
  helps: {write AWS_MSK_IAM: [aws-msk-iam, AWS_MSK_IAM]}
- code: K0023
  command: *check
  source: {properties: {security.protocol: SASL_SSL, sasl.mechanism: IAM}}
  helps: {"write PLAIN, SCRAM-SHA-256, SCRAM-SHA-512, OAUTHBEARER or AWS_MSK_IAM": [IAM, AWS_MSK_IAM]}
- code: K0023
  command: *check
  source: {properties: {security.protocol: SASL_PLAINTEXT, sasl.mechanism: AWS_MSK_IAM}}
  helps: {write SASL_SSL: [SASL_PLAINTEXT, SASL_SSL]}
- code: K0023
  command: *check
  source:
    properties:
      security.protocol: SASL_SSL
      sasl.mechanism: AWS_MSK_IAM
      sasl.jaas.config: software.amazon.msk.auth.iam.IAMLoginModule required awsProfileName="prod";
      sasl.client.callback.handler.class: software.amazon.msk.auth.iam.IAMClientCallbackHandler
  helps:
    remove it:
      source: {properties: &msk {security.protocol: SASL_SSL, sasl.mechanism: AWS_MSK_IAM}, aws: {profile: prod}}
- code: K0015
  command: *check
  source: {aws: {profile: prod}}
  helps:
    "add `sasl.mechanism: AWS_MSK_IAM`": {source: {properties: *msk}}
    remove this: {source: {aws: null}}
- code: K0015
  command: *check
  sink: {aws: {profile: prod}}
  helps: {"add `login: aws_iam`": {sink: {login: aws_iam}}}
- code: K0015
  command: *check
  sink: {login: aws_iam, password: "${PASSWORD}"}
  helps: {remove it: {sink: {password: null}}}
- code: K0015
  command: *check
  sink: {login: aws_iam, aws: {external_id: shop}}
  helps:
    add role_arn: {sink: {aws: {external_id: shop, role_arn: "arn:aws:iam::123456789012:role/sink"}}}
    remove this: {sink: {aws: null}}
- code: K0013
  command: *check
  sink: {login: aws_iam, aws: {region: Ireland}}
  helps: {such as eu-west-1: [Ireland, eu-west-1]}
- code: K0013
  command: *check
  sink: {login: aws_iam, aws: {role_arn: writer}}
  helps: {"arn:aws:iam::ACCOUNT:role/NAME": [writer, "arn:aws:iam::123456789012:role/writer"]}
