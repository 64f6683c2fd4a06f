// Images, of which a room may know the size.
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "base/buffer.h"

// By its ending: PNG, JPEG, GIF or BMP.
bool tw_is_image_path(const char *path);

// A new entry (base/file_entry.h) with the size that the image's header gives; null if it has none.
json_t *tw_image_entry(const tw_buffer *bytes);
