/* What a mistyped word was meant to be. */
#ifndef KB_CLI_SUGGEST_H
#define KB_CLI_SUGGEST_H

#include <stddef.h>

/* Start from cli_suggestion_for, offer every word that would do, and put `text` in the message. */
typedef struct cli_suggestion {
    char typed[40];
    const char *prefix; /* that the words are typed with, such as "--" */
    size_t distance;
    char text[80]; /* " (did you mean eig?)", or empty if no word is close */
} cli_suggestion;

cli_suggestion cli_suggestion_for(const char *typed, size_t length, const char *prefix);
void cli_offer(cli_suggestion *suggestion, const char *word);

#endif
