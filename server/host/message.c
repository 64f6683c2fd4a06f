#include "host/message.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

#include "base/buffer.h"

enum { ESCAPE_LENGTH = 6, HIGH_SURROGATE = 0xD800, LOW_SURROGATE = 0xDC00 };

// Which half of a surrogate pair the escape at `at` stands for, if any.
static long surrogate_at(const char *text, size_t length, size_t at) {
    if (at + ESCAPE_LENGTH > length || text[at] != '\\' || text[at + 1] != 'u') {
        return 0;
    }
    char digits[5] = {0};
    for (size_t i = 0; i < 4; i++) {
        digits[i] = text[at + 2 + i];
        if (!isxdigit((unsigned char)digits[i])) {
            return 0;
        }
    }
    long half = strtol(digits, NULL, 16) & 0xFC00;
    return half == HIGH_SURROGATE || half == LOW_SURROGATE ? half : 0;
}

// Gives the deepest nesting. If there is a lone surrogate, `repaired` gets a copy without any.
static int survey(const char *text, size_t length, tw_buffer *repaired) {
    int depth = 0;
    int deepest = 0;
    bool is_in_string = false;
    for (size_t at = 0; at < length; at++) {
        if (text[at] == '"') {
            is_in_string = !is_in_string;
        } else if (!is_in_string) {
            depth += (text[at] == '[' || text[at] == '{') - (text[at] == ']' || text[at] == '}');
            deepest = depth > deepest ? depth : deepest;
        } else if (text[at] == '\\') {
            long half = surrogate_at(text, length, at);
            if (half == HIGH_SURROGATE &&
                surrogate_at(text, length, at + ESCAPE_LENGTH) == LOW_SURROGATE) {
                at += ESCAPE_LENGTH;
            } else if (half) {
                tw_buffer_add(repaired, text, repaired->length == 0 ? length : 0);
                memcpy(repaired->data + at, "\\uFFFD", ESCAPE_LENGTH);
            }
            at++;
        }
    }
    return deepest;
}

json_t *tw_message_parse(const char *text, size_t length, int max_nesting, tw_error *error) {
    tw_buffer repaired = {0};
    json_t *message = NULL;
    if (survey(text, length, &repaired) > max_nesting) {
        tw_error_set(error, "it is nested deeper than %d levels", max_nesting);
    } else {
        json_error_t cause;
        const char *source = repaired.length > 0 ? repaired.data : length > 0 ? text : "";
        message = json_loadb(source, length, JSON_ALLOW_NUL | JSON_DECODE_ANY, &cause);
        if (!message) {
            tw_error_set(error, "it cannot be read as JSON: %s", cause.text);
        } else if (!json_is_object(message)) {
            tw_error_set(error, "it must be a JSON object");
            json_decref(message);
            message = NULL;
        }
    }
    tw_buffer_free(&repaired);
    return message;
}

json_t *tw_message_get(const json_t *message, const char *key) {
    json_t *value = json_object_get(message, key);
    return json_is_null(value) ? NULL : value;
}

bool tw_message_text(const json_t *message, const char *key, const char **value, tw_error *error) {
    json_t *given = tw_message_get(message, key);
    if (!given) {
        return true;
    }
    if (!json_is_string(given) || strlen(json_string_value(given)) != json_string_length(given)) {
        return tw_fail(error, "'%s' must be a string without a NUL", key);
    }
    *value = json_string_value(given);
    return true;
}

bool tw_message_switch(const json_t *message, const char *key, bool *value, tw_error *error) {
    json_t *given = tw_message_get(message, key);
    if (given && !json_is_boolean(given)) {
        return tw_fail(error, "'%s' must be true or false", key);
    }
    *value = given ? json_is_true(given) : *value;
    return true;
}

bool tw_message_object(const json_t *message, const char *key, json_t **value, tw_error *error) {
    json_t *given = tw_message_get(message, key);
    if (given && !json_is_object(given)) {
        return tw_fail(error, "'%s' must be an object", key);
    }
    *value = given ? given : *value;
    return true;
}

bool tw_message_integer(const json_t *message, const char *key, int64_t minimum, int64_t maximum,
                        int64_t *value, tw_error *error) {
    json_t *given = tw_message_get(message, key);
    if (!given) {
        return true;
    }
    int64_t number = json_integer_value(given);
    if (!json_is_integer(given) || number < minimum || number > maximum) {
        return tw_fail(error, "'%s' must be a whole number from %" PRId64 " to %" PRId64, key,
                       minimum, maximum);
    }
    *value = number;
    return true;
}
