#include <stdio.h>
#include <string.h>

#include "base/alloc.h"
#include "cli/command.h"
#include "cli/manual/manual.h"

static const struct {
    const char *name;
    void (*write)(void);
} writers[] = {
    {"man", tw_write_man_page},
    {"bash", tw_write_bash_completion},
    {"zsh", tw_write_zsh_completion},
    {"fish", tw_write_fish_completion},
};

int main(int count, char **words) {
    for (size_t i = 0; count == 2 && i < TW_COUNT(writers); i++) {
        if (strcmp(words[1], writers[i].name) == 0) {
            writers[i].write();
            return fflush(stdout) == 0 && !ferror(stdout) ? TW_EXIT_FINE : TW_EXIT_FAILED;
        }
    }
    fputs("usage: write_manual man|bash|zsh|fish\n", stderr);
    return TW_EXIT_USAGE;
}
