#include "commands/contract/report.h"

struct Contracts {
    json_t *others; // by a kernel's name: what each earlier build said of it
    json_t *by_name;
    GString *header;
    unsigned variant;
    bool is_last;
};

Contracts *contracts_new(unsigned variant) {
    Contracts *contracts = g_new0(Contracts, 1);
    contracts->variant = variant;
    contracts->others = json_object();
    contracts->by_name = json_object();
    return contracts;
}

void contracts_free(Contracts *contracts) {
    json_decref(contracts->others);
    json_decref(contracts->by_name);
    g_free(contracts);
}

void contracts_begin_last(Contracts *contracts, GString *header) {
    contracts->is_last = true;
    contracts->header = header;
}

const json_t *contracts_by_name(const Contracts *contracts) {
    return contracts->by_name;
}

static bool has(const json_t *list, const char *key, const char *text) {
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *entry = json_array_get(list, i);
        if (g_strcmp0(key ? field_text(entry, key) : json_string_value(entry), text) == 0)
            return true;
    }
    return false;
}

// The other build must be proved too, and need nothing more.
static bool agrees(const json_t *own, const json_t *other, Property property) {
    const json_t *needs = json_object_get(other, "needs");
    bool does = has(json_object_get(other, "proved"), NULL, property_check(property));
    for (size_t i = 0; does && i < json_array_size(needs); i++)
        does = has(json_object_get(own, "needs"), "condition",
                   field_text(json_array_get(needs, i), "condition"));
    return does;
}

void contracts_take(void *context, Contract *contract) {
    Contracts *contracts = context;
    g_autofree char *name = g_utf8_make_valid(contract->model->kernel->name, -1);
    if (!json_object_get(contracts->others, name))
        json_object_set_new(contracts->others, name, json_array());
    json_t *others = json_object_get(contracts->others, name), *own = contract_json(contract);
    // An earlier build's entry stays only for a kernel that the last one lacks.
    for (Property property = 0; property < PROPERTY_COUNT; property++) {
        bool stands = contracts->is_last;
        for (size_t i = 0; stands && i < json_array_size(others); i++)
            stands = agrees(own, json_array_get(others, i), property);
        if (!stands && !contract->obstacles[property].why)
            contract->obstacles[property].why =
                "the targets' macros give other code; name one with --target";
    }
    json_array_append_new(others, own);
    own = contract_json(contract);
    if (contracts->variant)
        json_object_set_new(own, "variant", json_integer(contracts->variant));
    json_object_set_new(contracts->by_name, name, own);
    if (contracts->header)
        contract_append_c(contract, contracts->variant, contracts->header);
}
