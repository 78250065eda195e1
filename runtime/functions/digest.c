/* Hashes, in hexadecimal. */
#include "runtime/abi/sql.h"

#include <openssl/evp.h>
#include <openssl/hmac.h>

#include "runtime/abi/cast.h"

static int digest(KS_UNARY, const EVP_MD *algorithm)
{
    ks_u8 hash[EVP_MAX_MD_SIZE];
    unsigned size;

    if (!EVP_Digest(a->p, a->size, hash, &size, algorithm, NULL))
        return ks_refuse(rec, "OpenSSL does not offer %s", EVP_MD_get0_name(algorithm));
    return ks_bytes_to_hex(rec, out, &(struct ks_value){.p = hash, .size = size});
}

int ks_bytes_md5(KS_UNARY)
{
    return digest(rec, out, a, EVP_md5());
}

int ks_bytes_sha256(KS_UNARY)
{
    return digest(rec, out, a, EVP_sha256());
}

int ks_bytes_hmac_sha256(KS_BINARY)
{
    ks_u8 hash[EVP_MAX_MD_SIZE];
    unsigned size;

    if (!HMAC(EVP_sha256(), a->p, (int)a->size, b->p, b->size, hash, &size))
        return ks_refuse(rec, "OpenSSL does not offer HMAC with this key");
    return ks_bytes_to_hex(rec, out, &(struct ks_value){.p = hash, .size = size});
}
