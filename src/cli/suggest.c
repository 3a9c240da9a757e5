#include "suggest.h"

#include <kobai/match.h>

#include <ctype.h>
#include <stdio.h>
#include <string.h>

cli_suggestion cli_suggestion_for(const char *typed, size_t length, const char *prefix)
{
    /* A third of the letters may be wrong. */
    cli_suggestion suggestion = {.prefix = prefix, .distance = (length + 1) / 3 + 1};
    for (size_t k = 0; k < length && k + 1 < sizeof suggestion.typed; k++)
        suggestion.typed[k] = (char)tolower((unsigned char)typed[k]);
    return suggestion;
}

static bool swaps_two_letters(const char *a, const char *b)
{
    while (*a && *a == *b)
        a++, b++;
    return *a && *b && a[0] == b[1] && a[1] == b[0] && strcmp(a + 2, b + 2) == 0;
}

/* As eig does eigenvalues, and min minimize. */
static bool one_begins_the_other(const char *a, const char *b)
{
    size_t shorter = strlen(a) < strlen(b) ? strlen(a) : strlen(b);
    return shorter >= 3 && strncmp(a, b, shorter) == 0;
}

void cli_offer(cli_suggestion *suggestion, const char *word)
{
    size_t distance;
    if (kb_edit_distance(suggestion->typed, word, &distance, NULL) != KB_OK)
        return;
    if (distance > 1 && (swaps_two_letters(suggestion->typed, word) ||
                         one_begins_the_other(suggestion->typed, word)))
        distance = 1;
    if (distance >= suggestion->distance)
        return;
    suggestion->distance = distance;
    (void)snprintf(suggestion->text, sizeof suggestion->text, " (did you mean %s%s?)",
                   suggestion->prefix, word);
}
