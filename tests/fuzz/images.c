// The input is an image file. It has no size, or one that is above 0 and, in the formats that keep
// it at a fixed place, is the one written there.
#include "fuzz.h"

#include "game/image.h"

static bool starts_with(const uint8_t *data, size_t size, const char *start, size_t length) {
    return size >= 32 && memcmp(data, start, length) == 0;
}

static json_int_t big_endian(const uint8_t *bytes) {
    return (json_int_t)bytes[0] << 24 | bytes[1] << 16 | bytes[2] << 8 | bytes[3];
}

static json_int_t little_endian(const uint8_t *bytes) {
    return (int32_t)((uint32_t)bytes[3] << 24 | bytes[2] << 16 | bytes[1] << 8 | bytes[0]);
}

static bool is_as_written(const uint8_t *data, size_t size, json_int_t width, json_int_t height) {
    if (starts_with(data, size, "\x89PNG\r\n\x1A\n\0\0\0\rIHDR", 16)) {
        return width == big_endian(data + 16) && height == big_endian(data + 20);
    }
    if (starts_with(data, size, "GIF89a", 6)) {
        return width == (data[7] << 8 | data[6]) && height == (data[9] << 8 | data[8]);
    }
    if (starts_with(data, size, "BM", 2) && little_endian(data + 14) >= 40) {
        return width == little_endian(data + 18) && height == llabs(little_endian(data + 22));
    }
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    json_t *entry = tw_image_entry(&(tw_buffer){(char *)data, size, 0});
    json_int_t width = json_integer_value(json_object_get(entry, "width"));
    json_int_t height = json_integer_value(json_object_get(entry, "height"));
    REQUIRE(json_is_null(entry) ||
                (width > 0 && height > 0 && is_as_written(data, size, width, height)),
            "%lld by %lld", width, height);
    json_decref(entry);
    return 0;
}
