/* From the text of a model to its syntax, its columns and parameters, and its two sides. */
#include "formula/model/model.h"

#include "core/fail.h"
#include "core/memory.h"

#include <string.h>

kb_node_id kb_first_mention(const kb_syntax *syntax, kb_node_id side, size_t first, size_t end)
{
    for (kb_node_id i = kb_subtree_begin(syntax, side); i <= side; i++)
        if (syntax->nodes[i].op == KB_OP_VARIABLE && syntax->nodes[i].variable >= first &&
            syntax->nodes[i].variable < end)
            return i;
    return KB_NO_MENTION;
}

static size_t find_name(const char *const *names, size_t count, const char *name)
{
    size_t j = 0;
    while (j < count && strcmp(names[j], name) != 0)
        j++;
    return j;
}

/* Replaces the syntax, into which `text` and the names may point. */
static kb_status parse(kb_model *model, const char *text, kb_naming naming, kb_error *error)
{
    kb_syntax syntax;
    KB_TRY(kb_parse(text, KB_ONE_STATEMENT, naming, &syntax, error));
    kb_syntax_release(&model->syntax);
    model->syntax = syntax;
    return KB_OK;
}

static kb_status parse_and_release(kb_model *model, kb_text text, kb_naming naming, kb_error *error)
{
    kb_status status =
        text.failed ? kb_no_memory(KB_MESSAGE_OF(error)) : parse(model, text.data, naming, error);
    kb_free(text.data);
    return status;
}

static kb_status imply_observed_y(kb_model *model, kb_naming naming,
                                  const kb_model_options *options, kb_error *error)
{
    size_t y = find_name(naming.names, model->columns, "y");
    if (y == model->columns && options->find_column)
        y = options->find_column("y", options->user);
    if (y >= model->columns || model->syntax.used[y])
        return kb_fail(
            KB_MESSAGE_OF(error), KB_BAD_INPUT,
            "the model must say what was observed, as in y = a*x + b; the columns are %s",
            kb_model_column_list(model).text);
    kb_text equation = {0};
    kb_text_format(&equation, "y = %s", model->syntax.text);
    return parse_and_release(model, equation, naming, error);
}

/* On the left, y(x) is y as a function of x, and not their product. */
static kb_status drop_argument(kb_model *model, kb_naming naming, kb_error *error)
{
    const kb_syntax *syntax = &model->syntax;
    kb_statement statement = syntax->statements[0];
    kb_node left = syntax->nodes[statement.left];
    if (left.op != KB_OP_MUL || syntax->nodes[left.a].op != KB_OP_VARIABLE ||
        syntax->nodes[left.b].op != KB_OP_VARIABLE)
        return KB_OK;
    uint32_t end = syntax->spans[left.a].end;
    if (syntax->text[end + strspn(syntax->text + end, " ")] != '(')
        return KB_OK;
    kb_text equation = {0};
    kb_text_format(&equation, "%.*s %s", (int)end, syntax->text,
                   syntax->text + statement.sign.begin);
    return parse_and_release(model, equation, naming, error);
}

/* Gives columns that the text does not mention the names by which it means them. */
static bool rename_columns(const kb_model *model, const char **names, size_t declared,
                           const kb_model_options *options)
{
    const kb_syntax *syntax = &model->syntax;
    bool renamed = false;
    for (size_t v = declared; options->find_column && v < syntax->name_count; v++) {
        size_t column = options->find_column(syntax->names[v], options->user);
        if (column < model->columns && !syntax->used[column]) {
            names[column] = syntax->names[v];
            renamed = true;
        }
    }
    return renamed;
}

static kb_status check_no_relation(const kb_model *model, kb_error *error)
{
    kb_statement statement = model->syntax.statements[0];
    if (statement.relation == KB_NO_RELATION)
        return KB_OK;
    return kb_fail_at(error, model->syntax.text, statement.sign,
                      "a formula is wanted here, not an equation or an inequality");
}

static kb_status parse_equation(kb_model *model, const char *text, const char **names,
                                size_t declared, const kb_model_options *options, kb_error *error)
{
    kb_naming naming = {model->parameters ? KB_NAMES_DECLARED : KB_NAMES_OPEN, names, declared};
    KB_TRY(parse(model, text, naming, error));
    kb_statement statement = model->syntax.statements[0];
    if (model->one_sided)
        KB_TRY(check_no_relation(model, error));
    else if (statement.relation == KB_NO_RELATION)
        KB_TRY(imply_observed_y(model, naming, options, error));
    else if (statement.relation != KB_EQUAL)
        return kb_fail_at(error, text, statement.sign, "a model is an equation: write =");
    else
        KB_TRY(drop_argument(model, naming, error));
    if (rename_columns(model, names, declared, options))
        KB_TRY(parse(model, model->syntax.text, naming, error));
    model->parameters = model->syntax.name_count - model->columns;
    return KB_OK;
}

static kb_status check_declared(const kb_model *model, kb_error *error)
{
    const kb_syntax *syntax = &model->syntax;
    char *message = KB_MESSAGE_OF(error);
    for (size_t v = model->columns; v < syntax->name_count; v++) {
        if (syntax->used[v])
            continue;
        const char *name = syntax->names[v];
        size_t first = find_name(kb_model_columns(model), v, name);
        if (first < model->columns)
            return kb_fail(message, KB_BAD_INPUT,
                           "%s is a column, so the parameter needs another name", name);
        return kb_fail(message, KB_BAD_INPUT,
                       first < v ? "the parameter %s is given twice"
                                 : "%s is given as a parameter, but the model does not have it",
                       name);
    }
    if (model->parameters == 0)
        return kb_fail(message, KB_BAD_INPUT,
                       "the model has no parameter to fit: its names are all columns (%s)",
                       kb_model_column_list(model).text);
    if (model->parameters > KB_FIT_MAX_PARAMETERS)
        return kb_fail(message, KB_TOO_LARGE, "the model has %zu parameters, and the limit is %d",
                       model->parameters, KB_FIT_MAX_PARAMETERS);
    return KB_OK;
}

static kb_status choose_sides(kb_model *model, kb_error *error)
{
    const kb_syntax *syntax = &model->syntax;
    kb_node_id left = syntax->statements[0].left, right = syntax->statements[0].right;
    size_t columns = model->columns, all = syntax->name_count;
    kb_node_id stray = kb_first_mention(syntax, left, columns, all);
    model->observed_side = stray == KB_NO_MENTION ? left : right;
    model->fitted_side = stray == KB_NO_MENTION ? right : left;
    if (stray == KB_NO_MENTION)
        return KB_OK;
    bool left_has_column = kb_first_mention(syntax, left, 0, columns) != KB_NO_MENTION;
    if (left_has_column && kb_first_mention(syntax, right, columns, all) == KB_NO_MENTION)
        return KB_OK;
    return kb_fail_at(error, syntax->text, syntax->spans[stray],
                      "%s is not a column%s; the columns are %s",
                      syntax->names[syntax->nodes[stray].variable],
                      left_has_column ? ", and parameters may be on one side only" : "",
                      kb_model_column_list(model).text);
}

/* Renumbers the parameters in the order in which the text first mentions them. */
static kb_status order_by_mention(kb_model *model, kb_error *error)
{
    kb_syntax *syntax = &model->syntax;
    size_t first = model->columns, n = model->parameters, count = 0;
    uint32_t *places;
    char **names;
    void *block = KB_ALLOC_PARTS(KB_PART(places, n), KB_PART(names, n));
    if (!block)
        return kb_no_memory(KB_MESSAGE_OF(error));
    memcpy(names, syntax->names + first, n * sizeof *names);
    for (kb_node *node = syntax->nodes; node < syntax->nodes + syntax->node_count; node++) {
        if (node->op != KB_OP_VARIABLE || node->variable < first)
            continue;
        size_t j = node->variable - first;
        if (names[j]) {
            places[j] = (uint32_t)(first + count++);
            syntax->names[places[j]] = names[j];
            names[j] = NULL;
        }
        node->variable = places[j];
    }
    kb_free(block);
    return KB_OK;
}

static size_t append_names(const char **names, size_t count, const char *const *more, size_t n)
{
    for (size_t j = 0; j < n; j++)
        names[count++] = more[j];
    return count;
}

kb_status kb_model_read(kb_model *model, const char *text, const char *const *names,
                        const kb_model_options *options, kb_error *error)
{
    const kb_assignments none = {0};
    const kb_assignments *start = options->start && !model->parameters ? options->start : &none;
    const kb_assignments *fixed = options->fixed && !model->parameters ? options->fixed : &none;
    size_t listed = model->parameters + start->count;
    size_t declared = kb_plus(model->columns, model->parameters);
    const char **all = kb_alloc(kb_plus(declared, start->count + fixed->count), sizeof *all);
    if (!all)
        return kb_no_memory(KB_MESSAGE_OF(error));
    append_names(all, 0, names, declared);
    declared = append_names(all, declared, start->names, start->count);
    declared = append_names(all, declared, fixed->names, fixed->count);
    kb_status status = parse_equation(model, text, all, declared, options, error);
    kb_free(all);
    KB_TRY(status);
    KB_TRY(check_declared(model, error));
    if (model->one_sided)
        model->fitted_side = model->syntax.statements[0].left;
    else
        KB_TRY(choose_sides(model, error));
    KB_TRY(kb_model_check_names(model, declared, error));
    return listed == model->parameters ? KB_OK : order_by_mention(model, error);
}
