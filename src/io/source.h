/* The bytes of a file or of standard input ("-"), gunzipped if they are gzipped. */
#ifndef KB_IO_SOURCE_H
#define KB_IO_SOURCE_H

#include <kobai/status.h>

typedef struct kb_source {
    const char *name; /* for messages: the caller's path, or "standard input" */
    struct gzFile_s *file;
    size_t stored_bytes; /* SIZE_MAX unless it is a regular file */
    char ahead[16];      /* bytes that were looked at, and are still to be read */
    size_t ahead_count;
} kb_source;

kb_status kb_source_open(kb_source *source, const char *path, char *message);

/* Gives fewer than `wanted` bytes only at the end. A gzip stream that is cut short is an error. */
kb_status kb_source_read(kb_source *source, void *bytes, size_t wanted, size_t *got, char *message);

/* The same, but the end is an error, which names the `part` of the file that it cuts. */
kb_status kb_source_read_all(kb_source *source, void *bytes, size_t wanted, const char *part,
                             char *message);

/* Before memory is taken for as many bytes as a header promises: an error if the source cannot have
 * them, or the machine cannot hold them. */
kb_status kb_source_expect(const kb_source *source, size_t bytes, char *message);

/* An error unless all was read. It reaches the checksum at the end of a gzip stream. */
kb_status kb_source_finish(kb_source *source, char *message);

/* Before the first read: whether the first bytes, at most 16, are `magic`. They stay unread. */
kb_status kb_source_opens_with(kb_source *source, const char *magic, bool *found, char *message);

/* An upper bound on the bytes of the whole source: SIZE_MAX for a pipe. */
size_t kb_source_most_bytes(const kb_source *source);

/* It may be called again, and after a failed opening. */
void kb_source_close(kb_source *source);

#endif
