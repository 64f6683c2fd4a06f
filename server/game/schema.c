#include "game/schema.h"

#include <math.h>
#include <string.h>

#include "base/alloc.h"
#include "base/nearest.h"

static const char *const type_names[] = {"null",   "boolean", "integer", "number",
                                         "string", "array",   "object"};

static const char *type_of(const json_t *value) {
    if (json_is_number(value)) {
        return json_number_value(value) == floor(json_number_value(value)) ? "integer" : "number";
    }
    return json_is_boolean(value)  ? "boolean"
           : json_is_string(value) ? "string"
           : json_is_array(value)  ? "array"
           : json_is_object(value) ? "object"
                                   : "null";
}

static bool check_type(json_t *type, tw_error *error) {
    if (json_array_size(type) > 0 && !json_is_array(json_array_get(type, 0))) {
        for (size_t i = 0; i < json_array_size(type); i++) {
            if (!check_type(json_array_get(type, i), error)) {
                return false;
            }
        }
        return true;
    }
    if (!json_is_string(type)) {
        return tw_fail(error, "must be a type's name, or a list of them");
    }
    tw_nearest nearest = {.wanted = json_string_value(type)};
    for (size_t i = 0; i < TW_COUNT(type_names); i++) {
        if (strcmp(nearest.wanted, type_names[i]) == 0) {
            return true;
        }
        tw_nearest_offer(&nearest, type_names[i]);
    }
    return tw_fail_unknown(error, "type", &nearest);
}

static bool check_enum(json_t *value, tw_error *error) {
    return json_array_size(value) > 0 || tw_fail(error, "must be a list of values");
}

static bool check_number(json_t *value, tw_error *error) {
    return json_is_number(value) || tw_fail(error, "must be a number");
}

static bool check_count(json_t *value, tw_error *error) {
    return (json_is_integer(value) && json_integer_value(value) >= 0) ||
           tw_fail(error, "must be a whole number, 0 or more");
}

static bool check_names(json_t *value, tw_error *error) {
    bool all_strings = json_is_array(value);
    for (size_t i = 0; i < json_array_size(value); i++) {
        all_strings = all_strings && json_is_string(json_array_get(value, i));
    }
    return all_strings || tw_fail(error, "must be a list of names");
}

static bool check_properties(json_t *properties, tw_error *error) {
    const char *name;
    json_t *schema;
    json_object_foreach (properties, name, schema) {
        if (!tw_schema_check(schema, error)) {
            tw_error_prefix(error, "%s: ", name);
            return false;
        }
    }
    return json_is_object(properties) || tw_fail(error, "must be an object");
}

static const struct {
    const char *name;
    bool (*check)(json_t *value, tw_error *error); // NULL: a remark
} keywords[] = {
    {"type", check_type},
    {"enum", check_enum},
    {"minimum", check_number},
    {"maximum", check_number},
    {"minLength", check_count},
    {"maxLength", check_count},
    {"properties", check_properties},
    {"required", check_names},
    {"additionalProperties", tw_schema_check},
    {"items", tw_schema_check},
    {"minItems", check_count},
    {"maxItems", check_count},
    {"title", NULL},
    {"description", NULL},
    {"$comment", NULL},
    {"$schema", NULL},
};

static bool check_keyword(const char *name, json_t *value, tw_error *error) {
    tw_nearest nearest = {.wanted = name};
    for (size_t i = 0; i < TW_COUNT(keywords); i++) {
        if (strcmp(name, keywords[i].name) != 0) {
            tw_nearest_offer(&nearest, keywords[i].name);
        } else if (!keywords[i].check || keywords[i].check(value, error)) {
            return true;
        } else {
            tw_error_prefix(error, "%s: ", name);
            return false;
        }
    }
    return tw_fail_unknown(error, "keyword", &nearest);
}

bool tw_schema_check(json_t *schema, tw_error *error) {
    const char *name;
    json_t *value;
    json_object_foreach (schema, name, value) {
        if (!check_keyword(name, value, error)) {
            return false;
        }
    }
    return json_is_object(schema) || json_is_boolean(schema) ||
           tw_fail(error, "a schema is an object; {} accepts anything");
}

static bool has_type(const json_t *type, const json_t *value) {
    for (size_t i = 0; i < json_array_size(type); i++) {
        if (has_type(json_array_get(type, i), value)) {
            return true;
        }
    }
    const char *name = json_string_value(type);
    return name && (strcmp(name, type_of(value)) == 0 ||
                    (strcmp(name, "number") == 0 && json_is_number(value)));
}

static bool is_listed(const json_t *list, const json_t *value) {
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i);
        bool one_is_real = json_is_number(item) && json_is_number(value) &&
                           json_is_real(item) != json_is_real(value);
        if (one_is_real ? json_number_value(item) == json_number_value(value)
                        : json_equal(item, value)) {
            return true;
        }
    }
    return false;
}

// The error goes on from the place: " must be ...".
static bool is_within(const json_t *schema, const char *least_key, const char *most_key,
                      double amount, const char *unit, tw_error *error) {
    const json_t *least = json_object_get(schema, least_key);
    const json_t *most = json_object_get(schema, most_key);
    if (least && amount < json_number_value(least)) {
        return tw_fail(error, " must be at least %.15g%s", json_number_value(least), unit);
    }
    if (most && amount > json_number_value(most)) {
        return tw_fail(error, " must be at most %.15g%s", json_number_value(most), unit);
    }
    return true;
}

static size_t count_characters(const json_t *string) {
    size_t count = 0;
    const char *bytes = json_string_value(string);
    for (size_t i = 0; i < json_string_length(string); i++) {
        count += (bytes[i] & 0xC0) != 0x80;
    }
    return count;
}

static bool accepts(json_t *schema, const json_t *value, tw_error *error);

static bool accepts_array(json_t *schema, const json_t *array, tw_error *error) {
    size_t count = json_array_size(array);
    if (!is_within(schema, "minItems", "maxItems", (double)count, " items long", error)) {
        return false;
    }
    json_t *items = json_object_get(schema, "items");
    for (size_t i = 0; items && i < count; i++) {
        if (!accepts(items, json_array_get(array, i), error)) {
            tw_error_prefix(error, "[%zu]", i);
            return false;
        }
    }
    return true;
}

static bool accepts_object(json_t *schema, json_t *object, tw_error *error) {
    const json_t *required = json_object_get(schema, "required");
    for (size_t i = 0; i < json_array_size(required); i++) {
        const char *name = json_string_value(json_array_get(required, i));
        if (!json_object_get(object, name)) {
            return tw_fail(error, ".%s is missing", name);
        }
    }
    const json_t *properties = json_object_get(schema, "properties");
    json_t *others = json_object_get(schema, "additionalProperties");
    const char *name;
    json_t *value;
    json_object_foreach (object, name, value) {
        json_t *own = json_object_get(properties, name);
        if ((own || others) && !accepts(own ? own : others, value, error)) {
            tw_error_prefix(error, ".%.64s", name);
            return false;
        }
    }
    return true;
}

static bool accepts(json_t *schema, const json_t *value, tw_error *error) {
    const json_t *type = json_object_get(schema, "type");
    const json_t *choices = json_object_get(schema, "enum");
    if (json_is_false(schema)) {
        return tw_fail(error, " is not allowed");
    }
    if (type && !has_type(type, value)) {
        return tw_fail(error, " must be of %s%s, not %s",
                       json_is_string(type) ? "type " : "one of its listed types",
                       json_is_string(type) ? json_string_value(type) : "", type_of(value));
    }
    if (choices && !is_listed(choices, value)) {
        return tw_fail(error, " must be one of the values in its enum");
    }
    if (json_is_number(value)) {
        return is_within(schema, "minimum", "maximum", json_number_value(value), "", error);
    }
    if (json_is_string(value)) {
        return is_within(schema, "minLength", "maxLength", (double)count_characters(value),
                         " characters long", error);
    }
    if (json_is_array(value)) {
        return accepts_array(schema, value, error);
    }
    return !json_is_object(value) || accepts_object(schema, (json_t *)value, error);
}

bool tw_schema_accepts(json_t *schema, const json_t *value, tw_error *error) {
    if (!accepts(schema, value ? value : json_null(), error)) {
        tw_error_prefix(error, "data");
        return false;
    }
    return true;
}
