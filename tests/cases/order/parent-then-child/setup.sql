CREATE TABLE parent (id bigint PRIMARY KEY, parent bigint);
CREATE TABLE child (id bigint PRIMARY KEY, parent bigint REFERENCES parent);
