#include "game/image.h"

#include <stb_image.h>
#include <strings.h>

#include "base/alloc.h"

bool tw_is_image_path(const char *path) {
    static const char *const endings[] = {".png", ".jpg", ".jpeg", ".gif", ".bmp"};
    const char *ending = strrchr(path, '.');
    for (size_t i = 0; ending && i < TW_COUNT(endings); i++) {
        if (strcasecmp(ending, endings[i]) == 0) {
            return true;
        }
    }
    return false;
}

json_t *tw_image_entry(const tw_buffer *bytes) {
    int width;
    int height;
    int channels;
    if (!stbi_info_from_memory((const stbi_uc *)bytes->data, (int)bytes->length, &width, &height,
                               &channels)) {
        return json_null();
    }
    // A BMP that is stored top down has a negative height.
    json_int_t rows = height < 0 ? -(json_int_t)height : height;
    return json_pack("{s:i,s:I}", "width", width, "height", rows);
}
