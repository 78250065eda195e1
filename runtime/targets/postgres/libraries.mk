ifdef SYSTEM_LIBS
PACKAGES += libpq-dev
SYSTEM_HEADERS += -isystem /usr/include/postgresql
DEBIAN_LIBRARIES += pq
else
PACKAGES += bison flex
RECIPES += pq
BUILT_LIBRARIES += pq pgcommon_shlib pgport_shlib
endif
