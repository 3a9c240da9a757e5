/* Reading the pages of the manual, and running what they show. */
#ifndef KB_TESTS_MANUAL_PAGES_H
#define KB_TESTS_MANUAL_PAGES_H

#include "support/test.h"

#include "core/text.h"

#include <glob.h>

/* At least one must match. Release with globfree, and the text with free. */
glob_t find_pages(const char *pattern);
char *read_text(const char *path);

size_t line_length(const char *text);
const char *next_line(const char *text);
bool starts(const char *text, const char *start);

/* Whether `at` is inside a fenced block whose language begins like this. */
bool in_block(const char *page, const char *at, const char *language);

/* Sets `line` to the first command of a console block from `at` on, with its continuation lines.
 * Returns the output that is shown for it, or NULL if there is no further command. */
const char *next_command(const char *page, const char *at, kb_text *line);

/* Runs a line in the shell, beside the examples' data but outside the source, so that it may write
 * files. ./NAME is that example program. Messages count as output. */
outcome run_line(const char *line);

#endif
