#include "io/lines.h"

#include "core/fail.h"
#include "core/memory.h"

#include <errno.h>
#include <utf8proc.h>

enum {
    CHUNK = 64 << 10,
    MAX_GROWTH = 12, /* bytes of UTF-8 for a byte of another encoding: TSCII reaches it */
};

size_t kb_count_lines(kb_slice text)
{
    size_t count = 0;
    for (const char *at = text.begin; at < text.end; at++)
        count += *at == '\n';
    return count;
}

/* The first byte that is not part of valid UTF-8, or the end. */
static const char *first_invalid(kb_slice text)
{
    unsigned char all = 0;
    for (const char *at = text.begin; at < text.end; at++)
        all |= (unsigned char)*at;
    while (all >= 0x80 && text.begin < text.end) {
        utf8proc_int32_t c;
        utf8proc_ssize_t size =
            (unsigned char)*text.begin < 0x80
                ? 1
                : utf8proc_iterate((const utf8proc_uint8_t *)text.begin, text.end - text.begin, &c);
        if (size < 0)
            return text.begin;
        text.begin += size;
    }
    return text.end;
}

static kb_status undecodable(const kb_lines *lines, const char *where, char *message)
{
    size_t line = lines->window.line + kb_count_lines((kb_slice){lines->text, where});
    return kb_fail(message, KB_BAD_INPUT,
                   "%s, line %zu: this is not %s text; name its encoding, as in --encoding CP1252 "
                   "or --encoding CP932, or save it in UTF-8 (a spreadsheet as CSV)",
                   lines->source.name, line, lines->encoding);
}

/* Turns CRLF and CR into LF in the `count` bytes that follow the text, and adds them to it. */
static void append_with_plain_line_ends(kb_lines *lines, size_t count)
{
    char *out = lines->text + lines->length;
    const char *at = out, *end = out + count;
    while (at < end) {
        at += lines->after_cr && *at == '\n';
        const char *cr = memchr(at, '\r', (size_t)(end - at));
        size_t size = (size_t)((cr ? cr : end) - at);
        memmove(out, at, size);
        out += size;
        at += size;
        lines->after_cr = cr != NULL;
        if (cr) {
            *out++ = '\n';
            at++;
        }
    }
    lines->length = (size_t)(out - lines->text);
}

static kb_status fill_raw(kb_lines *lines, char *message)
{
    size_t wanted = CHUNK - lines->raw_count, got;
    KB_TRY(kb_source_read(&lines->source, lines->raw + lines->raw_count, wanted, &got, message));
    lines->raw_count += got;
    lines->drained = got < wanted;
    return KB_OK;
}

static kb_status decode_raw(kb_lines *lines, char *message)
{
    size_t room = lines->raw_count * (lines->decoder ? MAX_GROWTH : 1);
    if (!KB_RESERVE(lines->text, lines->capacity, lines->length + room + 1))
        return kb_no_memory(message);
    char *in = lines->raw, *start = lines->text + lines->length, *out = start;
    bool failed = false;
    if (lines->decoder) {
        failed = iconv(lines->decoder, &in, &lines->raw_count, &out, &room) == (size_t)-1 &&
                 (errno != EINVAL || lines->drained); /* EINVAL: the chunk ends in a character */
        memmove(lines->raw, in, lines->raw_count);
    } else {
        out = mempcpy(out, in, lines->raw_count);
        lines->raw_count = 0;
    }
    append_with_plain_line_ends(lines, (size_t)(out - start));
    return failed ? undecodable(lines, lines->text + lines->length, message) : KB_OK;
}

/* Decodes until the text after `old` bytes has a line end, and gives the length of the whole lines.
 * The text at least doubles, so that a reader who starts a long row again takes linear time. */
static kb_status read_lines(kb_lines *lines, size_t old, size_t *whole, char *message)
{
    for (*whole = old; !lines->drained && (*whole == old || lines->length < 2 * old);) {
        if (lines->length - *whole > KB_MAX_LINE_BYTES || old > KB_MAX_LINE_BYTES)
            return kb_fail(
                message, KB_TOO_LARGE,
                "%s, line %zu: a line or a quoted cell is longer than the limit of %d MB",
                lines->source.name,
                lines->window.line +
                    kb_count_lines((kb_slice){lines->text + old, lines->text + *whole}),
                KB_MAX_LINE_BYTES >> 20);
        size_t before = lines->length;
        KB_TRY(fill_raw(lines, message));
        KB_TRY(decode_raw(lines, message));
        const char *last = memrchr(lines->text + before, '\n', lines->length - before);
        if (last)
            *whole = (size_t)(last + 1 - lines->text);
    }
    if (lines->drained) {
        if (lines->length > 0 && lines->text[lines->length - 1] != '\n')
            lines->text[lines->length++] = '\n';
        *whole = lines->length;
    }
    return KB_OK;
}

kb_status kb_lines_extend(kb_lines *lines, char *message)
{
    kb_cursor *window = &lines->window;
    size_t old = (size_t)(window->end - window->at), whole;
    lines->length -= (size_t)(window->at - lines->text);
    memmove(lines->text, window->at, lines->length);
    KB_TRY(read_lines(lines, old, &whole, message));
    *window = (kb_cursor){lines->text, lines->text + whole, window->line, lines->drained};
    const char *invalid = first_invalid((kb_slice){window->at + old, window->end});
    return invalid < window->end ? undecodable(lines, invalid, message) : KB_OK;
}

static bool starts_with(const char *bytes, size_t count, const char *mark)
{
    return count >= strlen(mark) && memcmp(bytes, mark, strlen(mark)) == 0;
}

kb_status kb_lines_open(kb_lines *lines, const char *path, const char *encoding, char *message)
{
    *lines = (kb_lines){0};
    KB_TRY(kb_source_open(&lines->source, path, message));
    return kb_lines_start(lines, encoding, message);
}

kb_status kb_lines_start(kb_lines *lines, const char *encoding, char *message)
{
    lines->raw = kb_alloc(CHUNK, 1);
    if (!lines->raw)
        return kb_no_memory(message);
    KB_TRY(fill_raw(lines, message));
    bool is_zip = starts_with(lines->raw, lines->raw_count, "PK\3\4");
    if (is_zip || starts_with(lines->raw, lines->raw_count, "MATLAB 5.0 MAT-file"))
        return kb_fail(message, KB_BAD_INPUT, "%s is %s; save one table or matrix as CSV or .npy",
                       lines->source.name,
                       is_zip ? "a zip archive, as .xlsx and .npz files are" : "a MATLAB file");
    if (!encoding && (starts_with(lines->raw, lines->raw_count, "\xFF\xFE") ||
                      starts_with(lines->raw, lines->raw_count, "\xFE\xFF")))
        encoding = "UTF-16";
    lines->encoding = encoding ? encoding : "UTF-8";
    if (encoding) {
        iconv_t decoder = iconv_open("UTF-8", encoding);
        if ((intptr_t)decoder == -1)
            return kb_fail(message, KB_BAD_INPUT,
                           "the encoding \"%s\" is unknown; `iconv -l` lists the names", encoding);
        lines->decoder = decoder;
    }
    lines->window.line = 1;
    KB_TRY(decode_raw(lines, message));
    const char *bom = "\xEF\xBB\xBF";
    lines->has_bom = starts_with(lines->text, lines->length, bom);
    lines->window.at = lines->window.end = lines->text + (lines->has_bom ? strlen(bom) : 0);
    return kb_lines_extend(lines, message);
}

void kb_lines_close(kb_lines *lines)
{
    kb_source_close(&lines->source);
    if (lines->decoder)
        iconv_close(lines->decoder);
    kb_free(lines->raw);
    kb_free(lines->text);
    *lines = (kb_lines){0};
}
