PACKAGES += libsqlite3-dev
DEBIAN_LIBRARIES += sqlite3
