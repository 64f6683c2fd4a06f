#include "game/image.h"

#include <stb_image.h>

#include "base/alloc.h"
#include "base/text.h"

#define JPEG_START "\xFF\xD8"

bool tw_is_image_path(const char *path) {
    static const char *const endings[] = {".png", ".jpg", ".jpeg", ".gif", ".bmp"};
    for (size_t i = 0; i < TW_COUNT(endings); i++) {
        if (tw_text_ends_with(path, endings[i])) {
            return true;
        }
    }
    return false;
}

static bool starts_with(const tw_buffer *bytes, const char *signature) {
    return bytes->length >= strlen(signature) &&
           memcmp(bytes->data, signature, strlen(signature)) == 0;
}

// Appends a JPEG without the segments before its frame header, which holds the size. stb 2.27 would
// build the Huffman tables in them, and writes out of bounds if one is damaged.
static void add_jpeg_frame(tw_buffer *out, const tw_buffer *file) {
    enum { MARK = 0xFF, FIRST_FRAME = 0xC0, LAST_FRAME = 0xC2 };
    const unsigned char *bytes = (const unsigned char *)file->data;
    tw_buffer_add_text(out, JPEG_START);
    for (size_t at = out->length; at + 4 <= file->length;) {
        size_t length = 2 + (size_t)(bytes[at + 2] << 8 | bytes[at + 3]);
        if (bytes[at] != MARK || bytes[at + 1] == MARK) {
            at++; // padding
        } else if (bytes[at + 1] < FIRST_FRAME || bytes[at + 1] > LAST_FRAME) {
            at += length;
        } else {
            tw_buffer_add(out, bytes + at, length <= file->length - at ? length : 0);
            return;
        }
    }
}

static json_t *read_size(const tw_buffer *bytes) {
    int width;
    int height;
    int channels;
    if (!stbi_info_from_memory((const stbi_uc *)bytes->data, (int)bytes->length, &width, &height,
                               &channels)) {
        return json_null();
    }
    // A BMP that is stored top down has a negative height.
    json_int_t rows = height < 0 ? -(json_int_t)height : height;
    return width > 0 && rows > 0 ? json_pack("{s:i,s:I}", "width", width, "height", rows)
                                 : json_null();
}

json_t *tw_image_entry(const tw_buffer *bytes) {
    if (starts_with(bytes, JPEG_START)) {
        tw_buffer frame = {0};
        add_jpeg_frame(&frame, bytes);
        json_t *entry = read_size(&frame);
        tw_buffer_free(&frame);
        return entry;
    }
    // stb knows other formats, which no browser shows, and one of them has no signature.
    bool is_known =
        starts_with(bytes, "\x89PNG") || starts_with(bytes, "GIF8") || starts_with(bytes, "BM");
    return is_known ? read_size(bytes) : json_null();
}
