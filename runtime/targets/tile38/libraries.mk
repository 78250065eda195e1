ifdef SYSTEM_LIBS
PACKAGES += libhiredis-dev
DEBIAN_LIBRARIES += hiredis_ssl hiredis
else
RECIPES += hiredis
BUILT_LIBRARIES += hiredis_ssl hiredis
endif
