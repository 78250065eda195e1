/* Linked into static binaries only. A static glibc still loads whichever modules the host's
 * nsswitch.conf names, and crashes in them. This keeps it to those that it has built in. */
#include <nss.h>

__attribute__((constructor)) static void use_built_in_lookups(void)
{
    __nss_configure_lookup("hosts", "files dns");
    __nss_configure_lookup("passwd", "files");
    __nss_configure_lookup("services", "files");
}
