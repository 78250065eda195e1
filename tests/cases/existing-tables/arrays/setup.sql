CREATE TYPE mood AS ENUM ('sad', 'ok');
CREATE DOMAIN price AS numeric(10,2);
CREATE TABLE t (
    id integer, counts smallint[], prices price[], moods mood[], tokens uuid[], addresses inet[],
    points jsonb[]
);
