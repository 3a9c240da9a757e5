#include "input.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

const cli_option cli_input_options[] = {
    {"columns", "A,B", "the table's columns, by name or by number from 1; x=A renames one"},
    {"skip-missing", NULL, "drop and count rows with an empty or non-numeric cell"},
    {"encoding", "NAME", "the table's encoding, such as CP1252 or CP932 (UTF-8)"},
    {"separator", "NAME", "comma, semicolon, tab, bar or space (auto)"},
    {"decimal", "MARK", "point or comma (auto)"},
    {"header", "yes|no", "whether the first line read names the columns (auto)"},
    {"skip-lines", "N", "lines to pass over at the top of the table"},
    {"totals", "WHAT", "skip or keep a row of totals (refuse)"},
    {NULL, NULL, NULL},
};

bool cli_table_options(const cli_call *call, kb_table_options *options)
{
    /* In the order of their enums. */
    static const char *const separators[] = {"auto", "comma", "semicolon", "tab",
                                             "bar",  "space", NULL};
    static const char *const decimals[] = {"auto", "point", "comma", NULL};
    static const char *const headers[] = {"auto", "yes", "no", NULL};
    static const char *const actions[] = {"refuse", "skip", "keep", NULL};
    int separator = 0, decimal = 0, header = 0, totals = 0;
    *options = kb_table_defaults();
    if (!cli_choice(call, "separator", separators, &separator) ||
        !cli_choice(call, "decimal", decimals, &decimal) ||
        !cli_choice(call, "header", headers, &header) ||
        !cli_choice(call, "totals", actions, &totals) ||
        !cli_count(call, "skip-lines", &options->skip_lines))
        return false;
    options->separator = (kb_separator)separator;
    options->decimal = (kb_decimal)decimal;
    options->header = (kb_header)header;
    options->totals = (kb_totals)totals;
    options->columns = cli_value(call, "columns");
    options->encoding = cli_value(call, "encoding");
    options->skip_missing = cli_value(call, "skip-missing") != NULL;
    return true;
}

bool cli_succeeded(kb_status status, const kb_error *error)
{
    if (status != KB_OK)
        cli_refuse("%s", error->message);
    return status == KB_OK;
}

bool cli_ends_with(const char *path, const char *ending)
{
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, ending) == 0;
}

bool cli_names_array(const char *operand)
{
    static const char *const endings[] = {".csv", ".tsv", ".txt", ".dat", ".mtx", ".npy", ".gz"};
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++)
        if (cli_ends_with(operand, endings[i]))
            return true; /* so that a mistyped path is reported as one */
    struct stat file;
    return kb_array_is_literal(operand) || strcmp(operand, "-") == 0 ||
           (stat(operand, &file) == 0 && !S_ISDIR(file.st_mode));
}

typedef kb_status array_reader(const char *, const kb_table_options *, kb_array **, kb_error *);

bool cli_check_brackets(const char *operand)
{
    if (operand[strspn(operand, "0123456789.eE+-/,;(){} ")] || !strpbrk(operand, "0123456789") ||
        cli_names_array(operand))
        return true;
    return cli_fail("there is no file \"%s\"; a typed matrix or vector stands in square brackets, "
                    "as in \"[2 1; 1 3]\"",
                    operand);
}

void cli_record_input(kb_print_options *print, const kb_input *input)
{
    const kb_input **slot = !print->input             ? &print->input
                            : !print->later_inputs[0] ? &print->later_inputs[0]
                                                      : &print->later_inputs[1];
    *slot = *slot ? *slot : input;
}

static kb_array *read_array(cli_call *call, const char *operand, array_reader *read, bool follows)
{
    kb_table_options options;
    kb_array *array;
    kb_error error;
    if (!cli_check_brackets(operand) || !cli_table_options(call, &options))
        return NULL;
    const kb_input *first = call->print.input;
    if (follows && first && first->rows > 1 && first->used_count > 1)
        options.columns = NULL; /* they were those of a matrix */
    if (!cli_succeeded(read(operand, &options, &array, &error), &error))
        return NULL;
    if (array->input)
        cli_record_input(&call->print, array->input);
    return array;
}

kb_array *cli_read_matrix(cli_call *call, const char *operand)
{
    return read_array(call, operand, kb_array_read, false);
}

kb_array *cli_read_as_stored(cli_call *call, const char *operand)
{
    return read_array(call, operand, kb_array_read_as_stored, false);
}

kb_array *cli_read_vector(cli_call *call, const char *operand)
{
    return read_array(call, operand, kb_array_read_vector, true);
}

kb_array *cli_read_right_side(cli_call *call, const char *operand)
{
    return read_array(call, operand, kb_array_read, true);
}

kb_array *cli_read_tensor(const cli_call *call, const char *operand, size_t rank)
{
    kb_table_options options;
    kb_array *array;
    kb_error error;
    bool read =
        cli_table_options(call, &options) &&
        cli_succeeded(kb_array_read_tensor(operand, &options, rank, &array, &error), &error);
    return read ? array : NULL;
}

kb_table *cli_open_table(cli_call *call, const char *operand)
{
    kb_table_options options;
    kb_table *table;
    kb_error error;
    if (!cli_table_options(call, &options) ||
        !cli_succeeded(kb_table_open(operand, &options, &table, &error), &error))
        return NULL;
    return table;
}

bool cli_load_table(cli_call *call, kb_table *table, const size_t *columns, size_t count)
{
    kb_error error;
    call->print.input = kb_table_input(table);
    return cli_succeeded(kb_table_load(table, columns, count, &error), &error);
}

kb_output *cli_open_output(const cli_call *call, const char *path)
{
    const char **inputs = calloc(call->operand_count + call->given_count + 1, sizeof *inputs);
    if (!inputs) {
        cli_refuse("out of memory");
        return NULL;
    }
    memcpy(inputs, call->operands, call->operand_count * sizeof *inputs);
    for (size_t k = 0, next = call->operand_count; k < call->given_count; k++)
        if (call->given[k].value != path)
            inputs[next++] = call->given[k].value;
    kb_output *output;
    kb_error error;
    kb_status status = kb_output_open(path, inputs, &output, &error);
    free(inputs);
    return cli_succeeded(status, &error) ? output : NULL;
}

bool cli_close_output(kb_output *output, kb_status written)
{
    kb_error error;
    return cli_succeeded(kb_output_close(output, written, &error), &error);
}

/* A vector is written as a column. */
static kb_status write_matrix_market(FILE *stream, const kb_tensor *T)
{
    kb_tensor *copy;
    kb_status status = kb_tensor_copy(T, &copy, NULL);
    if (status != KB_OK)
        return status;
    kb_const_matrix A =
        kb_view(copy->data, T->rank > 0 ? T->shape[0] : 1, T->rank > 1 ? T->shape[1] : 1);
    status = kb_write_matrix_market_array(stream, A, KB_MARKET_REAL, KB_MARKET_GENERAL, NULL);
    kb_tensor_free(copy);
    return status;
}

bool cli_write_tensor(const cli_call *call, const char *path, const kb_tensor *T)
{
    bool is_npy = cli_ends_with(path, ".npy"), is_csv = cli_ends_with(path, ".csv");
    if (!is_npy && (T->rank > 2 || !(is_csv || cli_ends_with(path, ".mtx"))))
        return cli_fail("a result of rank %zu is saved as %s, which %s is not", T->rank,
                        T->rank > 2 ? ".npy" : ".npy, .mtx or .csv", path);
    kb_output *output = cli_open_output(call, path);
    if (!output)
        return false;
    kb_print_options csv = kb_print_defaults();
    csv.format = KB_CSV;
    FILE *stream = kb_output_stream(output);
    return cli_close_output(output, is_npy   ? kb_npy_write(stream, T, NULL, NULL)
                                    : is_csv ? kb_print_tensor(stream, T, &csv)
                                             : write_matrix_market(stream, T));
}

static bool write_columns_as_npy(const cli_call *call, const char *path,
                                 const double *const *columns, size_t count, size_t rows)
{
    kb_tensor *parts = calloc(count, sizeof *parts), *T = NULL;
    kb_error error = {"out of memory"};
    for (size_t j = 0; parts && j < count; j++)
        parts[j] = KB_TENSOR(columns[j], rows);
    bool written =
        cli_succeeded(parts ? kb_tensor_stack(parts, count, 1, &T, &error) : KB_NO_MEMORY,
                      &error) &&
        cli_write_tensor(call, path, T);
    kb_tensor_free(T);
    free(parts);
    return written;
}

bool cli_write_columns(const cli_call *call, const char *path, const char *const *names,
                       const double *const *columns, size_t count, size_t rows)
{
    if (cli_ends_with(path, ".npy"))
        return write_columns_as_npy(call, path, columns, count, rows);
    kb_output *output = cli_open_output(call, path);
    return output && cli_close_output(output, kb_write_columns(kb_output_stream(output), names,
                                                               columns, count, rows));
}
