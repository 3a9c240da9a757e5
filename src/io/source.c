#include "io/source.h"

#include "core/fail.h"
#include "core/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum {
    MAX_DEFLATE_RATIO = 1032 /* two bits stand for at most 258 bytes */
};

static kb_status cannot_read(const kb_source *source, char *message)
{
    return kb_fail(message, KB_IO_ERROR, "cannot read %s: %s", source->name, strerror(errno));
}

kb_status kb_source_open(kb_source *source, const char *path, char *message)
{
    *source = (kb_source){0};
    if (!path)
        return kb_fail(message, KB_BAD_INPUT, "a file needs a path");
    bool standard = strcmp(path, "-") == 0;
    source->name = standard ? "standard input" : path;
    int descriptor =
        standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return cannot_read(source, message);
    struct stat file;
    bool sized = fstat(descriptor, &file) == 0 && S_ISREG(file.st_mode);
    source->stored_bytes = sized ? (size_t)file.st_size : SIZE_MAX;
    source->file = gzdopen(descriptor, "rb"); /* zlib passes other bytes through as they are */
    if (source->file)
        return KB_OK;
    close(descriptor);
    return kb_no_memory(message);
}

kb_status kb_source_read(kb_source *source, void *bytes, size_t wanted, size_t *got, char *message)
{
    size_t early = kb_min_size(wanted, source->ahead_count);
    memmove(bytes, source->ahead, early);
    source->ahead_count -= early;
    memmove(source->ahead, source->ahead + early, source->ahead_count);
    *got = early + gzfread((char *)bytes + early, 1, wanted - early, source->file);
    int code;
    gzerror(source->file, &code);
    switch (code) {
    case Z_OK: return KB_OK;
    case Z_ERRNO: return cannot_read(source, message);
    case Z_MEM_ERROR: return kb_no_memory(message);
    default:
        return kb_fail(message, KB_BAD_INPUT, "%s is gzipped, but %s", source->name,
                       code == Z_BUF_ERROR ? "it is cut short" : "its data is damaged");
    }
}

kb_status kb_source_read_all(kb_source *source, void *bytes, size_t wanted, const char *part,
                             char *message)
{
    size_t got;
    KB_TRY(kb_source_read(source, bytes, wanted, &got, message));
    return got == wanted ? KB_OK
                         : kb_fail(message, KB_BAD_INPUT, "%s ends in the middle of its %s",
                                   source->name, part);
}

kb_status kb_source_expect(const kb_source *source, size_t bytes, char *message)
{
    if (bytes > kb_source_most_bytes(source))
        return kb_fail(message, KB_BAD_INPUT,
                       "%s is cut short: its header promises %zu bytes, and the file has %zu",
                       source->name, bytes, source->stored_bytes);
    if (!kb_memory_holds(bytes))
        return kb_fail(message, KB_TOO_LARGE,
                       "the header of %s promises %zu bytes, which is more than memory holds",
                       source->name, bytes);
    return KB_OK;
}

kb_status kb_source_finish(kb_source *source, char *message)
{
    char byte;
    size_t more;
    KB_TRY(kb_source_read(source, &byte, 1, &more, message));
    return more ? kb_fail(message, KB_BAD_INPUT, "%s goes on after the array of its header",
                          source->name)
                : KB_OK;
}

kb_status kb_source_opens_with(kb_source *source, const char *magic, bool *found, char *message)
{
    size_t length = strlen(magic), got;
    KB_TRY(kb_source_read(source, source->ahead, length, &got, message));
    source->ahead_count = got;
    *found = got == length && memcmp(source->ahead, magic, length) == 0;
    return KB_OK;
}

size_t kb_source_most_bytes(const kb_source *source)
{
    return kb_times(source->stored_bytes, gzdirect(source->file) ? 1 : MAX_DEFLATE_RATIO);
}

void kb_source_close(kb_source *source)
{
    if (source->file)
        gzclose(source->file);
    source->file = NULL;
}
