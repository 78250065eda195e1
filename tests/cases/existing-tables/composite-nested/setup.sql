CREATE DOMAIN code AS varchar(3);
CREATE TYPE inner_type AS (code code, dropped int, share real);
ALTER TYPE inner_type DROP ATTRIBUTE dropped;
CREATE TYPE outer_type AS (i inner_type, clock time(0), at timestamptz(3), wait interval day, tags text[]);
CREATE TYPE span AS RANGE (subtype = timestamptz);
CREATE TYPE plain AS (n int, s text);
CREATE TABLE t (id int, o outer_type, list inner_type[], span span, plain plain);
