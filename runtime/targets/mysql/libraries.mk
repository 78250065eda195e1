ifdef SYSTEM_LIBS
PACKAGES += libmariadb-dev
SYSTEM_HEADERS += -isystem /usr/include/mariadb
DEBIAN_LIBRARIES += mariadb
else
PACKAGES += cmake
RECIPES += mariadb
BUILT_LIBRARIES += mariadbclient
endif
