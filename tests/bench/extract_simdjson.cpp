// simdjson's on-demand API at its best: one parser, no copy of the input, the fields asked for in
// their order, and the widest instructions of this machine.
#include <simdjson.h>

extern "C" {
#include "tests/bench/extract.h"
}

bool extract_with_simdjson(const char *text, size_t size, struct extracted *out)
{
    static simdjson::ondemand::parser parser;
    simdjson::ondemand::document document;
    simdjson::ondemand::object record;
    simdjson::ondemand::value location;
    std::string_view customer, city;

    if (parser.iterate(text, size, size + simdjson::SIMDJSON_PADDING).get(document) ||
        document.get(record) || record.find_field("TXN_TS").get(out->time) ||
        record.find_field("COST").get(out->cost) || record.find_field("CUST_ID").get(customer) ||
        record.find_field("LOCATION").get(location) ||
        (!location.is_null() && location.find_field("CITY").get(city)))
        return false;
    out->customer = customer.data();
    out->customer_size = customer.size();
    out->city = city.data();
    out->city_size = city.size();
    return true;
}
