#include "tools/sample.h"

#include <math.h>
#include <string.h>

#include "base/alloc.h"

enum { LITERAL_TRIES = 8, USUAL_LENGTH = 4, LONGEST_SAMPLE = 256 };

static json_t *sample_item(const json_t *array, tw_chance *chance) {
    return json_array_get(array, tw_chance_below(chance, json_array_size(array)));
}

static double bound(const json_t *schema, const char *key, double fallback) {
    const json_t *value = json_object_get(schema, key);
    return value ? json_number_value(value) : fallback;
}

static json_t *sample_number(const json_t *schema, bool is_whole, const tw_literals *literals,
                             tw_chance *chance) {
    double least = fmax(bound(schema, "minimum", -INFINITY), -0x1p53);
    double most = fmin(bound(schema, "maximum", INFINITY), 0x1p53);
    double from = least > -0x1p53 ? least : fmin(most, 0) - 10;
    double to = most < 0x1p53 ? most : fmax(least, 0) + 10;
    double number = from + tw_chance_fraction(chance) * (to - from + is_whole);
    size_t way = tw_chance_below(chance, 8);
    if (way == 0) {
        number = tw_chance_one_in(chance, 2) ? from : to;
    }
    for (int tries = 0; way > 0 && way <= 4 && tries < LITERAL_TRIES; tries++) {
        // A literal, or what lies just past it.
        double literal = json_real_value(sample_item(literals->numbers, chance)) +
                         (way == 4 ? (double)tw_chance_below(chance, 3) - 1 : 0);
        literal = tw_chance_one_in(chance, 4) ? -literal : literal;
        if (literal >= least && literal <= most) {
            number = literal;
            break;
        }
    }
    number = is_whole ? fmax(ceil(least), fmin(floor(most), floor(number))) : number;
    bool is_integer = number == floor(number) && fabs(number) <= 0x1p53;
    return is_integer ? json_integer((json_int_t)number) : json_real(number);
}

static size_t sample_length(const json_t *schema, const char *least_key, const char *most_key,
                            tw_chance *chance) {
    double least = fmin(bound(schema, least_key, 0), LONGEST_SAMPLE);
    double most = fmin(bound(schema, most_key, least + USUAL_LENGTH), LONGEST_SAMPLE);
    double length = least + (double)tw_chance_below(chance, USUAL_LENGTH + 1);
    return (size_t)(length > most || tw_chance_one_in(chance, 8) ? most : length);
}

static json_t *sample_string(const json_t *schema, const tw_literals *literals, tw_chance *chance) {
    json_t *literal = sample_item(literals->strings, chance);
    double size = (double)json_string_length(literal);
    if (size >= bound(schema, "minLength", 0) && size <= bound(schema, "maxLength", INFINITY) &&
        !tw_chance_one_in(chance, 8)) {
        return json_incref(literal);
    }
    char text[LONGEST_SAMPLE];
    size_t length = sample_length(schema, "minLength", "maxLength", chance);
    for (size_t i = 0; i < length; i++) {
        text[i] = (char)(' ' + tw_chance_below(chance, '~' - ' ' + 1));
    }
    return json_stringn(text, length);
}

static json_t *sample_array(json_t *schema, const tw_literals *literals, tw_chance *chance) {
    json_t *array = json_array();
    for (size_t left = sample_length(schema, "minItems", "maxItems", chance); left > 0; left--) {
        json_array_append_new(array, tw_sample(json_object_get(schema, "items"), literals, chance));
    }
    return array;
}

static json_t *sample_object(json_t *schema, const tw_literals *literals, tw_chance *chance) {
    json_t *object = json_object();
    json_t *properties = json_object_get(schema, "properties");
    const char *name;
    json_t *value;
    json_object_foreach (properties, name, value) {
        if (!tw_chance_one_in(chance, 4)) {
            json_object_set_new(object, name, tw_sample(value, literals, chance));
        }
    }
    size_t index;
    json_array_foreach (json_object_get(schema, "required"), index, value) {
        name = json_string_value(value);
        if (!json_object_get(object, name)) {
            json_object_set_new(object, name,
                                tw_sample(json_object_get(properties, name), literals, chance));
        }
    }
    return object;
}

// Without a type, a schema's keywords say what it is about.
static const char *choose_type(const json_t *schema, tw_chance *chance) {
    static const char *const hints[][2] = {{"properties", "object"}, {"required", "object"},
                                           {"items", "array"},       {"maxItems", "array"},
                                           {"minimum", "number"},    {"maximum", "number"},
                                           {"maxLength", "string"}};
    static const char *const any[] = {"object", "null", "boolean", "integer", "number", "string"};
    const json_t *type = json_object_get(schema, "type");
    if (type) {
        return json_string_value(json_is_array(type) ? sample_item(type, chance) : type);
    }
    for (size_t i = 0; i < TW_COUNT(hints); i++) {
        if (json_object_get(schema, hints[i][0])) {
            return hints[i][1];
        }
    }
    return any[tw_chance_below(chance, TW_COUNT(any))];
}

json_t *tw_sample(json_t *schema, const tw_literals *literals, tw_chance *chance) {
    const json_t *choices = json_object_get(schema, "enum");
    if (choices) {
        const json_t *choice = sample_item(choices, chance);
        if (!tw_literals_hold_string(literals, choice)) {
            choice = sample_item(choices, chance);
        }
        return json_deep_copy(choice); // other threads share the schema
    }
    const char *type = choose_type(schema, chance);
    if (strcmp(type, "integer") == 0 || strcmp(type, "number") == 0) {
        return sample_number(schema, strcmp(type, "integer") == 0, literals, chance);
    }
    if (strcmp(type, "string") == 0) {
        return sample_string(schema, literals, chance);
    }
    if (strcmp(type, "array") == 0) {
        return sample_array(schema, literals, chance);
    }
    if (strcmp(type, "object") == 0) {
        return sample_object(schema, literals, chance);
    }
    return strcmp(type, "boolean") == 0 ? json_boolean(tw_chance_one_in(chance, 2)) : json_null();
}
