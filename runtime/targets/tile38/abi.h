/* Tile38's commands. The server takes NaN, latitude 999 and any letters for a geohash, so each
 * argument is checked here first. None of the checks is given a null. */
#pragma once

#include "runtime/abi/cast.h"

enum ks_tile38_range {
    KS_TILE38_FINITE,
    KS_TILE38_LATITUDE,
    KS_TILE38_LONGITUDE,
    KS_TILE38_LIFETIME,
};

/* Text to the nearest float64, which is all that the server would keep of it. */
KS_API int ks_tile38_number(KS_CAST);
KS_API int ks_tile38_within(KS_CAST, enum ks_tile38_range range);
KS_API int ks_tile38_not_below(KS_CAST, const struct ks_value *least);

/* From text to the argument. */
KS_API int ks_tile38_name(KS_CAST);
KS_API int ks_tile38_field_name(KS_CAST);
KS_API int ks_tile38_field_text(KS_CAST);
KS_API int ks_tile38_field_json(KS_CAST);
KS_API int ks_tile38_geohash(KS_CAST);
KS_API int ks_tile38_geojson(KS_CAST);

/* RESP: an array of `count` arguments. */
KS_API void ks_resp_command(struct ks_record *rec, int count);
KS_API int ks_resp_argument(struct ks_record *rec, const struct ks_value *text);
