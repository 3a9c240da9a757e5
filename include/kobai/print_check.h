/* Printing the verdict on an answer. */
#ifndef KOBAI_PRINT_CHECK_H
#define KOBAI_PRINT_CHECK_H

#include <kobai/check.h>
#include <kobai/print.h>

KB_BEGIN_PUBLIC

/* `problem` has `lines` lines of text that say what was asked, and `answer` is the text that was
 * judged. Either may be NULL. */
kb_status kb_print_verdict(FILE *stream, const char *const *problem, size_t lines,
                           const char *answer, const kb_verdict *verdict,
                           const kb_print_options *options);

KB_END_PUBLIC
#endif
