// Files that the build compiles into the program: see cmake/embed.cmake.
#pragma once

#include <string.h>

// An array of these is in order of path, and ends with one whose path is NULL.
typedef struct {
    const char *path;  // inside the folder that was embedded
    const char *bytes; // followed by a NUL
    size_t length;
} tw_embedded_file;

// NULL if there is none.
static inline const tw_embedded_file *tw_embedded_find(const tw_embedded_file *files,
                                                       const char *path) {
    while (files->path && strcmp(files->path, path) != 0) {
        files++;
    }
    return files->path ? files : NULL;
}
