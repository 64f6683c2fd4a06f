#include "record/line_writer.h"

#include <errno.h>
#include <stdlib.h>
#include <zlib.h>

#include "base/alloc.h"
#include "base/text.h"

struct tw_line_writer {
    gzFile file;
    char *path;
    bool is_flushed;
};

static bool fail_to_write(const char *path, tw_error *error) {
    return tw_fail(error, "cannot write %s: %s", path, strerror(errno));
}

tw_line_writer *tw_line_writer_open(const char *path, tw_error *error) {
    gzFile file = gzopen(path, tw_text_ends_with(path, ".gz") ? "wbe" : "wbeT");
    if (!file) {
        fail_to_write(path, error);
        return NULL;
    }
    tw_line_writer *writer = tw_alloc(sizeof *writer);
    *writer = (tw_line_writer){.file = file, .path = tw_copy_text(path)};
    return writer;
}

bool tw_line_writer_store(tw_line_writer *writer, tw_buffer *lines, tw_error *error) {
    size_t length = lines->length;
    lines->length = 0;
    writer->is_flushed &= length == 0;
    return length == 0 || gzfwrite(lines->data, 1, length, writer->file) == length ||
           fail_to_write(writer->path, error);
}

bool tw_line_writer_flush(tw_line_writer *writer, tw_error *error) {
    writer->is_flushed = writer->is_flushed || gzflush(writer->file, Z_SYNC_FLUSH) == Z_OK;
    return writer->is_flushed || fail_to_write(writer->path, error);
}

bool tw_line_writer_close(tw_line_writer *writer, tw_error *error) {
    bool closed = gzclose(writer->file) == Z_OK || fail_to_write(writer->path, error);
    free(writer->path);
    free(writer);
    return closed;
}

bool tw_write_recording(const char *path, tw_buffer *lines, tw_error *error) {
    tw_line_writer *writer = tw_line_writer_open(path, error);
    if (!writer) {
        return false;
    }
    tw_error unused;
    bool stored = tw_line_writer_store(writer, lines, error);
    return tw_line_writer_close(writer, stored ? error : &unused) && stored;
}
