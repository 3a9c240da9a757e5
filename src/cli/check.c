#include "check.h"

#include "arguments.h"
#include "commands.h"

#include <kobai/print_check.h>

#include <stdlib.h>
#include <string.h>

const char *cli_answer(cli_call *call)
{
    const char *answer = cli_value(call, "check");
    if (answer)
        cli_start_clock(call);
    return answer;
}

static bool states_the_problem(const char *option)
{
    for (const cli_option *o = cli_common_options; o->name; o++)
        if (strcmp(o->name, option) == 0)
            return false;
    return strcmp(option, "check") != 0;
}

/* The command with its operands, and then each option. Release the lines and the list with free. */
static char **task_of(const cli_call *call, size_t *count)
{
    char **lines = calloc(1 + call->given_count, sizeof *lines);
    size_t size;
    FILE *first = lines ? open_memstream(lines, &size) : NULL;
    *count = 0;
    if (!first)
        return lines;
    fputs(call->command->name, first);
    for (size_t k = 0; k < call->operand_count; k++)
        fprintf(first, " %s", call->operands[k]);
    *count = fclose(first) == 0;
    for (const cli_given *g = call->given; *count && g < call->given + call->given_count; g++)
        if (states_the_problem(g->name))
            *count +=
                asprintf(&lines[*count], "--%s%s%s", g->name, *g->value ? " " : "", g->value) > 0;
    return lines;
}

int cli_give_verdict(cli_call *call, const kb_verdict *verdict)
{
    static const char *const outputs[] = {"out", "plot", "at", "dual", "no-solve"};
    cli_stop_clock(call);
    for (size_t k = 0; k < sizeof outputs / sizeof *outputs; k++)
        if (cli_value(call, outputs[k]))
            return cli_refuse("--%s cannot go with --check, which only judges", outputs[k]);
    if (!kb_status_has_result(verdict->status))
        return cli_refuse("--check: %s", verdict->message);
    size_t count;
    char **task = task_of(call, &count);
    kb_status printed = count ? kb_print_verdict(stdout, (const char *const *)task, count,
                                                 cli_value(call, "check"), verdict, &call->print)
                              : KB_NO_MEMORY;
    for (size_t k = 0; k < count; k++)
        free(task[k]);
    free(task);
    return cli_finish(verdict->status, printed);
}

int cli_check_optimum(cli_call *call, kb_formula *formula, const kb_constraints *constraints,
                      const double *start)
{
    kb_objective objective = kb_formula_objective(formula);
    kb_optimum_problem problem = {&objective, constraints, call->command == &cli_maximize_command,
                                  kb_formula_variables(formula), start};
    kb_verdict verdict;
    kb_check_optimum(&problem, cli_answer(call), &verdict);
    return cli_give_verdict(call, &verdict);
}

int cli_check_program(cli_call *call, kb_lp_model *model)
{
    for (size_t j = 0; j < model->A.cols && cli_value(call, "relax"); j++)
        model->integer[j] = false;
    kb_verdict verdict;
    kb_check_program(model, cli_answer(call), &verdict);
    return cli_give_verdict(call, &verdict);
}
