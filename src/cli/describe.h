/* The man page and the shells' completions, written from the commands' own tables. */
#ifndef KB_CLI_DESCRIBE_H
#define KB_CLI_DESCRIBE_H

#include "command.h"

/* `commands` ends with NULL. */
void cli_print_man_page(const cli_command *const *commands);

/* Returns the exit status. */
int cli_print_completion(const cli_command *const *commands, const char *shell);

#endif
