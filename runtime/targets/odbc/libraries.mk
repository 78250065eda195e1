# Only for its headers: the driver manager is loaded when a program connects.
PACKAGES += unixodbc-dev
