#include "commands.h"
#include "net/run.h"
#include "plot.h"

#include <kobai/plot_net.h>
#include <kobai/print_tune.h>

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_RANGES = 16,
    NAME_SIZE = 32,
    WIDE_RATIO = 10, /* from which a positive range is searched logarithmically */
};

static const cli_option options[] = {
    {"search", "RANGES", "what varies: numeric options, and words of the layers (rate=1e-4..0.1)"},
    {"strategy", "NAME", "bayesian (the default), random or grid"},
    {"trials", "N", "the most networks to train (20)"},
    {"out", "FILE", "save the best trial's model"},
    CLI_PLOT_OPTIONS("the trials' values, in order and against each parameter"),
    {0},
};

typedef struct search {
    const cli_call *call;
    size_t count;
    kb_tune_parameter ranges[MOST_RANGES];
    char names[MOST_RANGES][NAME_SIZE];
    bool is_option[MOST_RANGES];
    cli_data data;

    size_t trial;
    kb_predictor *best;
    kb_data_description best_description;
    kb_train_result best_result;
    double best_value;
    kb_error refusal; /* of the last trial that could not run */
} search;

static bool is_word_byte(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

/* The first place where `name` stands as a word of its own, or NULL. */
static const char *find_word(const char *text, const char *name)
{
    for (const char *at = text; (at = strstr(at, name)); at++)
        if ((at == text || !is_word_byte(at[-1])) && !is_word_byte(at[strlen(name)]))
            return at;
    return NULL;
}

/* Reads "1e-4..0.1" or "1e-4:0.1", and gives the rest of the text, or NULL. */
static const char *read_ends(const char *text, kb_tune_parameter *range)
{
    char *end;
    range->lower = strtod(text, &end);
    end -= end > text && end[-1] == '.' && *end == '.'; /* "10." of "10..20" */
    const char *mark = end + strspn(end, " ");
    size_t length = strncmp(mark, "..", 2) == 0 ? 2 : *mark == ':';
    if (end == text || !length)
        return NULL;
    range->upper = strtod(mark + length, &end);
    return end > mark + length && isfinite(range->upper - range->lower) ? end : NULL;
}

static bool judge_range(search *s, size_t k)
{
    kb_tune_parameter *range = &s->ranges[k];
    const char *name = range->name = s->names[k];
    s->is_option[k] = cli_is_numeric_option(name, &range->whole);
    if (!s->is_option[k] && !find_word(s->call->operands[0], name))
        return cli_fail("--search names %s, which is no numeric option and no word of the layers",
                        name);
    if (s->is_option[k] && cli_value(s->call, name))
        return cli_fail("--%s is both given and searched for", name);
    for (size_t earlier = 0; earlier < k; earlier++)
        if (strcmp(s->names[earlier], name) == 0)
            return cli_fail("--search names %s twice", name);
    if (!s->is_option[k])
        range->whole = range->upper > 1 && range->lower == floor(range->lower) &&
                       range->upper == floor(range->upper);
    range->logarithmic = range->lower > 0 && range->upper >= WIDE_RATIO * range->lower;
    return true;
}

static bool read_ranges(search *s)
{
    const char *at = cli_value(s->call, "search") ? cli_value(s->call, "search") : "rate=1e-4..0.1";
    do {
        at += strspn(at, " ,;-");
        size_t length = strcspn(at, " =");
        const char *sign = at + length + strspn(at + length, " ");
        if (s->count == MOST_RANGES)
            return cli_fail("--search takes at most %d ranges", MOST_RANGES);
        snprintf(s->names[s->count], NAME_SIZE, "%.*s", (int)length, at);
        if (!length || *sign != '=' || !(at = read_ends(sign + 1, &s->ranges[s->count])))
            return cli_fail("--search needs ranges such as \"rate=1e-4..0.1, H=10..200\"");
        if (!judge_range(s, s->count++))
            return false;
    } while (at[strspn(at, " ,;")]);
    return true;
}

/* The layers with the trial's numbers in place of their words. Release it with free. */
static char *layers_at(const search *s, char values[][NAME_SIZE])
{
    char *layers = strdup(s->call->operands[0]);
    for (size_t k = 0; k < s->count; k++)
        for (const char *at; layers && !s->is_option[k] && (at = find_word(layers, s->names[k]));) {
            char *old = layers;
            if (asprintf(&layers, "%.*s%s%s", (int)(at - old), old, values[k],
                         at + strlen(s->names[k])) < 0)
                layers = NULL;
            free(old);
        }
    return layers;
}

/* A trial is the command line with its numbers filled in. It gives the layers, or NULL. */
static char *read_trial(const search *s, const double *x, cli_recipe *recipe)
{
    char values[MOST_RANGES][NAME_SIZE];
    cli_call call = *s->call;
    call.given = calloc(call.given_count + s->count, sizeof *call.given);
    for (size_t k = 0; k < s->count; k++)
        snprintf(values[k], NAME_SIZE, "%.17g", x[k]);
    char *layers = layers_at(s, values);
    bool valid = (call.given && layers) || cli_fail("out of memory");
    if (valid) {
        memcpy(call.given, s->call->given, call.given_count * sizeof *call.given);
        for (size_t k = 0; k < s->count; k++)
            if (s->is_option[k])
                call.given[call.given_count++] = (cli_given){s->names[k], values[k]};
        *recipe = cli_recipe_defaults();
        recipe->options.validation_share = 0.2;
        valid = cli_read_recipe(&call, recipe) && (recipe->options.validation_share > 0 ||
                                                   cli_fail("tune needs a --validation above 0"));
    }
    if (valid && s->data.training.count)
        cli_choose_defaults(&call, layers, s->data.task, s->data.training.count, &recipe->options);
    free(call.given);
    if (!valid)
        free(layers);
    return valid ? layers : NULL;
}

static bool classifies(const search *s)
{
    return s->data.task == KB_CLASSIFICATION;
}

/* Takes over the predictor and the result. */
static void keep_if_best(search *s, double value, kb_predictor *predictor,
                         const kb_data_description *description, kb_train_result *result)
{
    bool better = classifies(s) ? value > s->best_value : value < s->best_value;
    if (isnan(value) || (s->best && !better)) {
        cli_predictor_free(predictor);
        kb_train_result_free(result);
        return;
    }
    cli_predictor_free(s->best);
    kb_train_result_free(&s->best_result);
    s->best = predictor;
    s->best_description = *description;
    s->best_result = *result;
    s->best_value = value;
}

static double value_of_trial(size_t n, const double *x, void *user)
{
    (void)n;
    search *s = user;
    cli_recipe recipe;
    kb_data_description description = s->data.description;
    char *layers = read_trial(s, x, &recipe), title[NAME_SIZE];
    kb_predictor *predictor =
        layers ? cli_new_predictor(layers, &recipe, &s->data, &description) : NULL;
    free(layers);
    if (!predictor)
        return NAN;
    snprintf(title, sizeof title, "trial %zu, ", ++s->trial);
    recipe.options.keep_state = cli_value(s->call, "out") != NULL;
    kb_train_result result;
    kb_status status = cli_train(predictor, &recipe, &s->data, title, &result);
    double value = NAN;
    if (status == KB_OK && result.kept_epoch > 0) {
        kb_epoch kept = result.history[result.kept_epoch - 1];
        value = classifies(s) ? kept.validation_accuracy : kept.validation_loss;
    }
    if (!kb_status_has_result(status))
        memcpy(s->refusal.message, result.message, sizeof result.message);
    keep_if_best(s, value, predictor, &description, &result);
    return value;
}

static int after_trial(const kb_step *step, void *user)
{
    kb_trace trace = ((const search *)user)->call->trace;
    return (trace.on_step && trace.on_step(step, trace.user)) || cli_was_interrupted();
}

/* Reads the data, and builds the networks at both ends of the ranges, so that a slip is refused
 * before anything is trained. */
static bool prepare(cli_call *call, search *s, uint32_t *seed)
{
    bool valid = read_ranges(s);
    for (int upper = 0; valid && upper < 2; upper++) {
        double x[MOST_RANGES];
        for (size_t k = 0; k < s->count; k++)
            x[k] = upper ? s->ranges[k].upper : s->ranges[k].lower;
        cli_recipe recipe;
        char *layers = read_trial(s, x, &recipe);
        if (!layers)
            return false;
        *seed = recipe.options.seed;
        valid = upper || cli_read_data(call, &(cli_data_request){layers, NULL, *seed}, &s->data);
        kb_data_description description = s->data.description;
        kb_predictor *predictor =
            valid ? cli_new_predictor(layers, &recipe, &s->data, &description) : NULL;
        valid = predictor != NULL;
        cli_predictor_free(predictor);
        free(layers);
    }
    return valid && cli_check_model_path(call, &s->data);
}

static int tune(cli_call *call, search *s)
{
    static const char *const strategies[] = {"bayesian", "random", "grid", NULL};
    kb_tune_options chosen = kb_tune_defaults();
    int method = (int)chosen.method;
    chosen.trials = 20;
    if (!cli_choice(call, "strategy", strategies, &method) ||
        !cli_count(call, "trials", &chosen.trials) || !prepare(call, s, &chosen.seed))
        return EXIT_BAD_INPUT;
    chosen.method = (kb_tune_method)method;
    chosen.maximize = classifies(s);
    chosen.trace = (kb_trace){after_trial, s};
    kb_tune_problem problem = {s->count, s->ranges, value_of_trial, s};
    kb_tune_result result;
    cli_catch_interrupts();
    cli_start_clock(call);
    kb_status status = kb_tune(&problem, NULL, &chosen, &result);
    cli_stop_clock(call);
    if (status == KB_STOPPED)
        snprintf(result.message, sizeof result.message, "interrupted");
    const char *objective = classifies(s) ? "validation accuracy" : "validation loss";
    int exit_status = EXIT_BAD_INPUT;
    if (!kb_status_has_result(status) || (!s->best && s->refusal.message[0]))
        cli_refuse("%s", s->refusal.message[0] ? s->refusal.message : result.message);
    else if ((!s->best || cli_save_model(call, &s->data, s->best, &s->best_description,
                                         &s->best_result.state)) &&
             CLI_PLOT(call, kb_plot_tuning, &problem, objective, &result))
        exit_status =
            cli_finish(status, kb_print_tune(stdout, &problem, objective, &result, &call->print));
    kb_tune_result_free(&result);
    return exit_status;
}

static int run(cli_call *call)
{
    search s = {.call = call};
    int exit_status = tune(call, &s);
    cli_predictor_free(s.best);
    kb_train_result_free(&s.best_result);
    cli_data_release(&s.data);
    return exit_status;
}

const cli_command cli_tune_command = {
    .name = "tune",
    .summary = "search for a network's best learning rate, sizes and other settings",
    .operands = "LAYERS",
    .min_operands = 1,
    .max_operands = 1,
    .description =
        "Trains a network again and again, as kobai train does, and judges each trial on the same "
        "validation rows (a fifth, unless --validation says otherwise). The test data has no part "
        "in it. A positive range that spans a factor of ten is searched logarithmically.",
    .options = {options, cli_training_options, cli_input_options},
    .examples = "kobai tune \"affine H, relu, affine outputs\" --data examples/data/rings.csv "
                "--target class --search \"rate=0.001..0.3, H=2..20\" --epochs 20 --trials 6\n",
    .run = run,
};
