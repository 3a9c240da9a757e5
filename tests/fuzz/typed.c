/* The parsers of what people type. */
#include "fuzz.h"

#include <kobai/check.h>
#include <kobai/learner.h>
#include <kobai/net_text.h>

static const char *const NAMES[] = {"x", "y", "a", "b", "time", "θ", "x1", "a b"};
static const double POINT[] = {0.5, 2, -1, 3, 0.25, 1, 0, 7};
enum {
    NAME_COUNT = sizeof NAMES / sizeof *NAMES
};

static void as_formula(fuzz_input input, const char *const *names, size_t count)
{
    kb_error error = {""};
    kb_formula *formula;
    if (!accepted(kb_formula_new(input.text, names, count, &formula, &error), error.message))
        return;
    if (kb_formula_variable_count(formula) <= NAME_COUNT) {
        double value, gradient[NAME_COUNT], hessian[NAME_COUNT * NAME_COUNT];
        kb_formula_evaluate(formula, POINT, &value, gradient, hessian);
        accepted(kb_formula_check_point(formula, POINT, &error), error.message);
    }
    if (kb_formula_variable_count(formula) <= 3 && input.size <= 60) {
        kb_diff_result result;
        kb_print_options options = print_options_for(input);
        if (kb_status_has_result(kb_diff(formula, NULL, NULL, &result)))
            promise(kb_print_diff(nowhere(), formula, NULL, &result, &options) == KB_OK);
        kb_diff_result_free(&result);
    }
    kb_formula_free(formula);
}

static void as_model(fuzz_input input)
{
    kb_error error = {""};
    kb_model *model;
    if (!accepted(kb_model_new(input.text, NAMES, 2, 2, NULL, &model, &error), error.message))
        return;
    size_t row;
    kb_data data = kb_data_of((const double *[]){POINT, POINT + 1}, NAME_COUNT - 1);
    if (kb_model_parameter_count(model) <= NAME_COUNT)
        accepted(kb_model_check(model, data, POINT, &row, &error), error.message);
    kb_model_free(model);
}

void fuzz_formula(fuzz_input input)
{
    kb_error error = {""};
    as_formula(input, NULL, 0);
    as_formula(input, NAMES, NAME_COUNT);
    as_model(input);
    kb_assignments *assignments;
    if (accepted(kb_assignments_new(input.text, &assignments, &error), error.message))
        kb_assignments_free(assignments);
    kb_typed_form *form;
    if (accepted(kb_typed_form_new(input.text, &form, &error), error.message))
        kb_typed_form_free(form);
    kb_equations *equations;
    if (accepted(kb_equations_new(input.text, NAMES, NAME_COUNT, &equations, &error),
                 error.message)) {
        accepted(kb_equations_check_point(equations, POINT, &error), error.message);
        kb_equations_free(equations);
    }
    kb_inequalities *bounds;
    if (accepted(kb_inequalities_new(input.text, NAMES, NAME_COUNT, &bounds, &error),
                 error.message)) {
        accepted(kb_inequalities_check_point(bounds, POINT, &error), error.message);
        kb_inequalities_free(bounds);
    }
}

void fuzz_typed_program(fuzz_input input)
{
    kb_error error = {""};
    kb_lp_read_options options = {.quadratic = input.size % 2};
    kb_lp_model *model;
    if (accepted(kb_lp_model_parse(input.text, &options, &model, &error), error.message)) {
        expect_sound_program(model, input);
        kb_lp_model_free(model);
    }
}

void fuzz_literal(fuzz_input input)
{
    if (!kb_array_is_literal(input.text)) /* it would be taken for a path */
        return;
    kb_error error = {""};
    kb_array *array;
    kb_print_options options = print_options_for(input);
    if (accepted(kb_array_read(input.text, NULL, &array, &error), error.message)) {
        promise(kb_print_matrix(nowhere(), kb_const(array->matrix), &options) == KB_OK);
        kb_array_free(array);
    }
    if (accepted(kb_array_read_tensor(input.text, NULL, input.size % 4, &array, &error),
                 error.message))
        kb_array_free(array);
}

void fuzz_subscripts(fuzz_input input)
{
    static const double numbers[] = {1, -2, 3, 4, 5, -6, 7, 8, 9, 1, 2, -3, 4, 5, 6, 7};
    kb_tensor operands[4];
    size_t count = 1, letters = 0;
    for (const char *c = input.text; *c; c++)
        count += *c == ',' && count < 4, letters += *c >= 'A';
    for (size_t k = 0; k < count; k++) {
        size_t rank = kb_einsum_operand_rank(input.text, k);
        operands[k] = kb_tensor_view(numbers, rank <= 4 ? rank : 3, (size_t[]){2, 2, 2, 2});
    }
    kb_einsum_options options = kb_einsum_defaults();
    options.check = true, options.wrt = letters % 5 == 0 && letters < 12;
    kb_einsum_result result = {0};
    kb_tensor *answer = NULL;
    accepted(kb_einsum(input.text, operands, count, &answer, &options, &result), result.message);
    promise(result.status != KB_INACCURATE);
    kb_tensor_free(answer);
}

/* What is written from a network is read back as the same text. */
static void expect_round_trip(kb_net_node last)
{
    char *first, *second;
    kb_net *twin = kb_net_new(KB_FLOAT, 1);
    promise(kb_net_to_text(last, &first, NULL) == KB_OK);
    promise(kb_net_from_text(twin, first, NULL, NULL) == KB_OK);
    promise(kb_net_to_text(kb_net_node_at(twin, last.index), &second, NULL) == KB_OK);
    promise(strcmp(first, second) == 0);
    kb_net_text_free(first), kb_net_text_free(second);
    kb_net_free(twin);
}

/* A small network also runs, whatever its shapes. */
static void expect_runs(kb_net_node last)
{
    static const uint8_t zeros[2 * 4000];
    size_t numbers = kb_net_parameter_count(last.net);
    for (size_t i = 0; i <= last.index; i++) {
        kb_net_node node = kb_net_node_at(last.net, i);
        numbers += kb_shape_size(kb_net_shape_of(node)) + 100 * kb_net_layer_of(node)->pad;
    }
    if (numbers > sizeof zeros / 2)
        return;
    kb_error error = {""};
    kb_batch batch = {.count = 2};
    for (size_t i = 0; i < KB_NET_MOST_INPUTS; i++)
        batch.inputs[i] = (kb_samples){zeros, KB_BYTE_SAMPLES, 1, 1};
    if (accepted(kb_net_forward(last, &batch, KB_TRAINING, &error), error.message))
        promise(kb_net_backward(last, NULL, NULL) == KB_OK);
    kb_learner *learner;
    kb_net_node loss = kb_net_squared_error(last, kb_net_scale(last, 0));
    if (accepted(kb_learner_new(loss, KB_RULE_ADAM, &learner, &error), error.message))
        accepted(kb_learner_step(learner, &batch, NULL, NULL, &error), error.message);
    kb_learner_free(learner);
}

void fuzz_layers(fuzz_input input)
{
    for (int whole = 0; whole < 2; whole++) {
        kb_error error = {""};
        kb_net *net = kb_net_new(KB_FLOAT, 1);
        kb_net_node last =
            whole ? kb_net_node_at(net, 0) : kb_net_input(net, kb_image_shape(7, 6, 2));
        kb_status status = whole ? kb_net_from_text(net, input.text, NULL, &error)
                                 : kb_net_parse(last, input.text, 3, &last, &error);
        if (accepted(status, error.message) && kb_net_node_count(net) > 0) {
            last = kb_net_node_at(net, kb_net_node_count(net) - 1);
            expect_round_trip(last);
            expect_runs(last);
        }
        kb_net_free(net);
    }
}

void fuzz_answer(fuzz_input input)
{
    static kb_lp_model *program;
    if (!program)
        promise(kb_lp_model_parse("max 3x+4y; 2x+y<=10; x+3y<=12", NULL, &program, NULL) == KB_OK);
    kb_const_matrix A = kb_view((double[]){6, 2, 2, 3}, 2, 2), none = {0};
    kb_verdict verdict = {0};
    accepted(kb_check_solve(A, POINT, input.text, &verdict), verdict.message);
    accepted(kb_check_eig(A, none, input.text, &verdict), verdict.message);
    accepted(kb_check_quadform(A, none, NAMES, input.text, &verdict), verdict.message);
    accepted(kb_check_program(program, input.text, &verdict), verdict.message);
}
