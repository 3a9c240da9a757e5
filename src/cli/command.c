/* What the commands share: the values of options, messages, the clock and the exit status. */
#include "command.h"
#include "suggest.h"

#include <errno.h>
#include <math.h>
#include <omp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

const char *cli_value(const cli_call *call, const char *name)
{
    for (size_t i = 0; i < call->given_count; i++)
        if (strcmp(call->given[i].name, name) == 0)
            return call->given[i].value;
    return NULL;
}

static bool is_number(const char *text, double *x)
{
    char *end;
    *x = strtod(text, &end);
    return end != text && *end == '\0' && isfinite(*x);
}

bool cli_number(const cli_call *call, const char *name, double *value)
{
    const char *text = cli_value(call, name);
    if (!text || is_number(text, value))
        return true;
    cli_refuse("--%s needs a number such as 0.5 or 1e-8, not \"%s\"", name, text);
    return false;
}

bool cli_count_within(const cli_call *call, const char *name, size_t least, size_t most,
                      size_t *value)
{
    const char *text = cli_value(call, name);
    double x;
    if (!text)
        return true;
    if (is_number(text, &x) && x == floor(x) && x >= (double)least && x <= (double)most) {
        *value = (size_t)x;
        return true;
    }
    cli_refuse("--%s needs a whole number from %zu to %zu, not \"%s\"", name, least, most, text);
    return false;
}

bool cli_count(const cli_call *call, const char *name, size_t *value)
{
    return cli_count_within(call, name, 0, 1000000000, value);
}

bool cli_choice(const cli_call *call, const char *name, const char *const *choices, int *value)
{
    const char *text = cli_value(call, name);
    if (!text)
        return true;
    for (int i = 0; choices[i]; i++)
        if (strcasecmp(text, choices[i]) == 0) {
            *value = i;
            return true;
        }
    fprintf(stderr, "kobai: --%s is", name);
    cli_suggestion meant = cli_suggestion_for(text, strlen(text), "");
    for (int i = 0; choices[i]; i++) {
        fprintf(stderr, "%s %s", i == 0 ? "" : choices[i + 1] ? "," : " or", choices[i]);
        cli_offer(&meant, choices[i]);
    }
    fprintf(stderr, ", not \"%s\"%s\n", text, meant.text);
    return false;
}

int cli_refuse(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("kobai: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    return EXIT_BAD_INPUT;
}

void cli_start_clock(cli_call *call)
{
    call->started = omp_get_wtime();
}

void cli_stop_clock(cli_call *call)
{
    call->print.seconds = omp_get_wtime() - call->started;
}

int cli_finish(kb_status solved, kb_status printed)
{
    if (printed == KB_OK)
        return solved == KB_OK ? EXIT_SOLVED : EXIT_NOT_SOLVED;
    return cli_refuse("cannot write the result: %s", printed == KB_IO_ERROR ? strerror(errno)
                                                     : printed == KB_NO_MEMORY
                                                         ? "out of memory"
                                                         : "a name is not UTF-8");
}
