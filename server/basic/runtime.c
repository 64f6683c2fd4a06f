#include "base/embedded.h"
#include "basic/basic.h"

extern const tw_embedded_file tw_basic_runtime_files[];

const char *tw_basic_runtime_module(const char *file) {
    const tw_embedded_file *module = tw_embedded_find(tw_basic_runtime_files, file);
    return module ? module->bytes : NULL;
}
