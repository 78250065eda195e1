CREATE TYPE mood AS ENUM ('fine', 'sad');
CREATE DOMAIN known_mood AS mood NOT NULL;
CREATE DOMAIN code AS varchar(3);
CREATE DOMAIN short_code AS code CHECK (VALUE <> '');
CREATE TABLE t (
    id known_mood PRIMARY KEY,
    span interval,
    moods mood[],
    hosts inet[],
    numbers bigint[],
    words text[],
    code short_code,
    doc jsonb CHECK (doc IS NOT NULL)
);
