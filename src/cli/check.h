/* --check: a command then judges the user's answer instead of giving its own. */
#ifndef KB_CLI_CHECK_H
#define KB_CLI_CHECK_H

#include "command.h"

#include <kobai/check.h>

/* An entry for a command's options. */
#define CLI_CHECK_OPTION(example)                                                                  \
    {                                                                                              \
        "check", "ANSWER", "judge your own answer, such as " example                               \
    }

/* The text of --check, or NULL. It starts the clock. */
const char *cli_answer(cli_call *call);

/* Prints the verdict, or says why there is none, and returns the exit status. */
int cli_give_verdict(cli_call *call, const kb_verdict *verdict);

/* For minimize and maximize. `constraints` and `start` may be NULL. */
int cli_check_optimum(cli_call *call, kb_formula *formula, const kb_constraints *constraints,
                      const double *start);

/* For lp and qp. */
int cli_check_program(cli_call *call, kb_lp_model *model);

#endif
