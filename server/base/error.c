#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/text.h"

void tw_error_set(tw_error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}

void tw_error_prefix(tw_error *error, const char *format, ...) {
    tw_buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    tw_buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    tw_buffer_add_text(&text, error->message);
    tw_error_set(error, "%s", tw_buffer_text(&text));
    tw_buffer_free(&text);
}

void tw_error_escape(tw_error *error) {
    tw_buffer text = {0};
    tw_text_escape(&text, error->message, strlen(error->message));
    tw_error_set(error, "%s", tw_buffer_text(&text));
    tw_buffer_free(&text);
}
