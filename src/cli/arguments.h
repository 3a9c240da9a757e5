/* From the words of a command line to a call, and the help that describes them. */
#ifndef KB_CLI_ARGUMENTS_H
#define KB_CLI_ARGUMENTS_H

#include "command.h"

#define CLI_PURPOSE "the mathematics of a course, with its working shown and its answers checked"

enum {
    CLI_OPTION_LISTS = sizeof((cli_command *)NULL)->options / sizeof(const cli_option *)
};

extern const cli_option cli_common_options[];

/* An option of one letter has one dash. */
static inline const char *cli_dashes(const cli_option *option)
{
    return option->name[1] ? "--" : "-";
}

/* argv[0] is the command's name. Fills call->operands and call->given, which the caller frees.
 * False after a message. */
bool cli_parse(cli_call *call, int argc, char **argv);

void cli_print_options(const cli_option *options);
void cli_print_help(const cli_command *command);

#endif
