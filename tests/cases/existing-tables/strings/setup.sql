CREATE TYPE mood AS ENUM ('sad', 'ok');
CREATE DOMAIN short AS varchar(3) CHECK (VALUE <> 'no');
CREATE TABLE t (id integer, token uuid, doc jsonb, raw json, mood mood, short short, address inet);
