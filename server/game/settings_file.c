#include "game/settings_file.h"

#include "base/json_reader.h"
#include "base/text.h"
#include "game/file.h"

// The end of a key of the first object in `text`, or NULL.
static const char *find_key(const char *text, const char *key, size_t length) {
    int depth = 0;
    for (const char *at = text + strcspn(text, "{"); *at;) {
        const char *end = *at == '"' ? tw_json_string_end(at) : at + 1;
        depth += (*at == '{') - (*at == '}');
        if (depth == 0) {
            break;
        }
        if (depth == 1 && (size_t)(end - at) == length + 2 && memcmp(at + 1, key, length) == 0 &&
            end[strspn(end, " \t\r\n")] == ':') {
            return end;
        }
        at = end;
    }
    return NULL;
}

// jansson keeps no positions, but a message leads to its place: each part up to a ": " names a key
// inside the one before, in quotes or alone.
static int line_of_mistake(const char *text, const char *message) {
    const char *place = text + strspn(text, " \t\r\n");
    for (const char *part = message; part;) {
        const char *next = strstr(part, ": ");
        size_t length = next ? (size_t)(next - part) : strlen(part);
        const char *quote = memchr(part, '"', length);
        const char *found = quote ? find_key(place, quote + 1, strcspn(quote + 1, "\""))
                                  : find_key(place, part, length);
        place = found ? found : place;
        part = found && next ? next + 2 : NULL;
    }
    int line = 1;
    for (const char *at = text; at < place; at++) {
        line += *at == '\n';
    }
    return line;
}

static json_t *parse(const char *path, tw_buffer *text, tw_error *error) {
    if (!tw_read_text_file(path, text, error)) {
        return NULL;
    }
    tw_json_problem problem;
    json_t *given = tw_json_read(tw_buffer_text(text), text->length, TW_JSON_SETTINGS, &problem);
    if (!given) {
        tw_error_set(error, "%s:%d:%d: %s", path, problem.line, problem.column, problem.reason);
    }
    return given;
}

bool tw_settings_load(const char *path, const char *name, const char *script, const char *tick,
                      tw_settings *settings, tw_error *error) {
    tw_buffer text = {0};
    json_t *given = path ? parse(path, &text, error) : json_object();
    if (tick) {
        json_object_set_new(given, "tick", json_string(tick));
    }
    bool read = given && tw_settings_read(given, name, script, settings, error);
    if (given && !read && path) {
        int line = line_of_mistake(tw_buffer_text(&text), error->message);
        tw_error_escape(error);
        tw_error_prefix(error, "%s:%d: ", path, line);
    }
    json_decref(given);
    tw_buffer_free(&text);
    return read;
}
