/* A window of whole lines that moves through a text file. Whatever the file's encoding and line
 * ends, the window holds valid UTF-8 without a BOM, and each of its lines ends with '\n'. */
#ifndef KB_IO_LINES_H
#define KB_IO_LINES_H

#include "io/slice.h"
#include "io/source.h"

#include <iconv.h>

enum {
    KB_MAX_LINE_BYTES = 64 << 20
};

/* Unread text, and the line on which it starts. */
typedef struct kb_cursor {
    const char *at, *end;
    size_t line;
    bool last; /* the file ends at `end` */
} kb_cursor;

typedef struct kb_lines {
    kb_cursor window; /* the reader moves `at` and `line` */
    kb_source source;
    const char *encoding;
    iconv_t decoder; /* NULL for UTF-8 */
    char *raw;       /* bytes that are not decoded yet */
    size_t raw_count;
    char *text; /* the window, and after it the start of a line */
    size_t length, capacity;
    bool drained, after_cr;
    bool has_bom;
} kb_lines;

/* With a NULL encoding the file is UTF-8, or UTF-16 if it has that BOM. The path and the encoding
 * must outlast `lines`, which must be closed even if this fails. */
kb_status kb_lines_open(kb_lines *lines, const char *path, const char *encoding, char *message);

/* The same for lines that are all zero but for their source, which is open. */
kb_status kb_lines_start(kb_lines *lines, const char *encoding, char *message);

/* Forgets what was read, and lengthens the window by at least a line unless the file ends. Pointers
 * into the window become invalid. */
kb_status kb_lines_extend(kb_lines *lines, char *message);

void kb_lines_close(kb_lines *lines);

size_t kb_count_lines(kb_slice text);

/* Takes a line, without its '\n', off a cursor that is not at its end. */
static inline kb_slice kb_take_line(kb_cursor *cursor)
{
    kb_slice line = {cursor->at, memchr(cursor->at, '\n', (size_t)(cursor->end - cursor->at))};
    cursor->at = line.end + 1;
    cursor->line++;
    return line;
}

#endif
