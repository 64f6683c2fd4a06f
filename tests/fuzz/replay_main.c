// Stands in for libFuzzer in an ordinary build: gives each file to the target once.
#include "fuzz.h"

int main(int count, char **paths) {
    REQUIRE(count > 1, "usage: %s FILE...", paths[0]);
    for (int i = 1; i < count; i++) {
        fprintf(stderr, "%s\n", paths[i]);
        FILE *file = fopen(paths[i], "rb");
        REQUIRE(file, "cannot read it");
        tw_buffer bytes = {0};
        for (int byte; (byte = getc(file)) != EOF;) {
            tw_buffer_add_char(&bytes, (char)byte);
        }
        fclose(file);
        LLVMFuzzerTestOneInput((const uint8_t *)tw_buffer_text(&bytes), bytes.length);
        tw_buffer_free(&bytes);
    }
    return 0;
}
