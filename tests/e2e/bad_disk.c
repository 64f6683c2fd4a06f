// Preloaded into the daemon, this counts its calls of the function that BAD_CALL names. The one
// numbered FAIL_AT fails, and the one numbered CRASH_AT kills the process.
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

static atomic_int calls;

static struct {
    _Atomic ino_t file;
    _Atomic off_t length;
} synced[1024]; // by descriptor

static bool is_set_to(const char *variable, int number) {
    const char *value = getenv(variable);
    return value && strtol(value, NULL, 10) == number;
}

static bool fails(const char *name, int code) {
    const char *chosen = getenv("BAD_CALL");
    if (!chosen || strcmp(name, chosen) != 0) {
        return false;
    }
    int number = ++calls;
    bool crashes = is_set_to("CRASH_AT", number);
    if (!crashes && !is_set_to("FAIL_AT", number)) {
        return false;
    }
    dprintf(STDERR_FILENO, "bad disk: %s\n", name);
    if (crashes) {
        raise(SIGKILL);
    }
    errno = code;
    return true;
}

static bool is_data(int descriptor) {
    struct stat status;
    return descriptor > STDERR_FILENO && fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
}

ssize_t write(int descriptor, const void *bytes, size_t length) {
    return is_data(descriptor) && fails("write", ENOSPC) ? -1
                                                         : REAL(write)(descriptor, bytes, length);
}

// One that fails leaves a torn line behind.
ssize_t pwrite(int descriptor, const void *bytes, size_t length, off_t offset) {
    REAL(pwrite)(descriptor, bytes, length / 2, offset);
    return fails("pwrite", ENOSPC) ? -1 : REAL(pwrite)(descriptor, bytes, length, offset);
}

// One that fails loses what it was to save.
int fdatasync(int descriptor) {
    struct stat status;
    fstat(descriptor, &status);
    if (fails("fdatasync", EIO)) {
        bool is_known = synced[descriptor].file == status.st_ino;
        REAL(ftruncate)(descriptor, is_known ? synced[descriptor].length : 0);
        errno = EIO;
        return -1;
    }
    synced[descriptor].file = status.st_ino;
    synced[descriptor].length = status.st_size;
    return 0;
}

int fsync(int descriptor) {
    (void)descriptor;
    return fails("fsync", EIO) ? -1 : 0;
}

int ftruncate(int descriptor, off_t length) {
    return fails("ftruncate", EIO) ? -1 : REAL(ftruncate)(descriptor, length);
}

int rename(const char *from, const char *to) {
    return fails("rename", ENOSPC) ? -1 : REAL(rename)(from, to);
}

int unlink(const char *path) {
    return fails("unlink", EROFS) ? -1 : REAL(unlink)(path);
}
