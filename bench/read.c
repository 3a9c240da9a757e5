/* The row `read`: files through the command, from its start to its exit.
 *
 * A table of 100 MB is read and its columns are summed, against numpy.loadtxt alone in a Python
 * that is already running. An MPS file is read by `kobai lp`, `glpsol` and `clp`, and not solved.
 */
#include "python_peer.h"

#include <fcntl.h>
#include <math.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    TABLE_BYTES = 100000000,
    MAX_COLUMNS = 1000,
    MAX_OUTPUT = 1 << 17,
};

static char folder[] = "/tmp/kobai-read-XXXXXX";
static char table_path[64], model_path[64], output_path[64];

static void remove_files(void)
{
    remove(table_path);
    remove(model_path);
    remove(output_path);
    remove(folder);
}

static void require(bool holds, const char *what)
{
    if (holds)
        return;
    fprintf(stderr, "read: cannot %s\n", what);
    exit(EXIT_FAILURE);
}

static bool run_into(const char *const *words, const char *path)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, path, O_WRONLY | O_CREAT | O_TRUNC,
                                     0600);
    char *const *arguments; /* posix_spawn changes none of them */
    memcpy((void *)&arguments, (const void *)&words, sizeof arguments);
    pid_t process;
    int status;
    bool ran = posix_spawnp(&process, words[0], &actions, NULL, arguments, environ) == 0 &&
               waitpid(process, &status, 0) == process && status == 0;
    posix_spawn_file_actions_destroy(&actions);
    return ran;
}

typedef struct command {
    const char *words[10];
    const void *expected;
    bool ran;
} command;

static void run_command(void *state)
{
    command *c = state;
    c->ran = run_into(c->words, output_path);
}

/* What the last command printed; nothing if it failed. */
static const char *output_of(const command *c)
{
    static char text[MAX_OUTPUT];
    FILE *file = c->ran ? fopen(output_path, "r") : NULL;
    text[file ? fread(text, 1, sizeof text - 1, file) : 0] = '\0';
    if (file)
        fclose(file);
    return text;
}

typedef struct table_kind {
    const char *name;
    size_t columns, used; /* the first ones are read */
    char style;           /* that of printf, or 'p' for pixels */
    int digits;
} table_kind;

typedef struct sums {
    size_t count;
    double of[MAX_COLUMNS];
} sums;

/* Writes a cell, and gives the number that stands there. */
static double write_cell(FILE *file, const table_kind *kind, kb_random *random)
{
    char cell[32];
    double x = 200 * kb_random_uniform(random) - 80;
    switch (kind->style) {
    case 'f': snprintf(cell, sizeof cell, "%.*f", kind->digits, x); break;
    case 'e': snprintf(cell, sizeof cell, "%.*e", kind->digits, x); break;
    case 'g': snprintf(cell, sizeof cell, "%.*g", kind->digits, x); break;
    default: snprintf(cell, sizeof cell, "%d", (int)fmax(0, 2 * x));
    }
    fputs(cell, file);
    return strtod(cell, NULL);
}

/* A block of rows is repeated, as writing them all would take longer than the race. */
static void write_table(const table_kind *kind, kb_random *random, sums *expected)
{
    char *block;
    size_t bytes = 0;
    FILE *rows = open_memstream(&block, &bytes), *file = fopen(table_path, "w");
    require(rows && file, "write a table");
    *expected = (sums){.count = kind->used};
    for (; bytes < TABLE_BYTES / 50; fflush(rows))
        for (size_t j = 0; j < kind->columns; j++) {
            expected->of[j] += 50 * write_cell(rows, kind, random);
            fputc(j + 1 < kind->columns ? ',' : '\n', rows);
        }
    for (size_t j = 0; j < kind->columns; j++)
        fprintf(file, "c%zu%c", j + 1, j + 1 < kind->columns ? ',' : '\n');
    for (size_t k = 0; k < 50; k++)
        fwrite(block, 1, bytes, file);
    require(fclose(rows) == 0 && fclose(file) == 0, "write a table");
    free(block);
}

static bool are_the_sums(const double *answer, size_t count, const sums *expected)
{
    bool right = count == expected->count;
    for (size_t j = 0; right && j < count; j++)
        right = fabs(answer[j] - expected->of[j]) <= 1e-9 * fabs(expected->of[j]);
    return right;
}

static bool returned_the_sums(const double *answer, size_t count, void *expected)
{
    return are_the_sums(answer, count, expected);
}

static bool printed_the_sums(void *state)
{
    const command *c = state;
    sums found = {0};
    for (const char *at = output_of(c); found.count < MAX_COLUMNS && (at = strstr(at, "\nresult,"));
         at++)
        if (sscanf(at, " result,%*d,,%lf", &found.of[found.count]) == 1)
            found.count++;
    return are_the_sums(found.of, found.count, c->expected);
}

static void race_tables(bench *b)
{
    kb_random *draws = bench_random(b);
    size_t few = 5 + kb_random_below(draws, 10), many = 600 + kb_random_below(draws, 400);
    const table_kind kinds[] = {
        {"6 decimals", few, few, 'f', 6}, {"2 decimals", 2, 2, 'f', 2},
        {"17 digits", 3, 3, 'g', 17},     {"as savetxt writes", 3 * few, 3 * few, 'e', 18},
        {"pixels", many, many, 'p', 0},   {"2 in use", 2 * few, 2, 'f', 4}};
    bench_python *python = NULL;
    for (const table_kind *kind = kinds; kind < kinds + sizeof kinds / sizeof *kinds; kind++) {
        uint32_t seed = (uint32_t)kb_random_below(draws, 1U << 30);
        char name[64];
        snprintf(name, sizeof name, "CSV, %zu columns, %s", kind->columns, kind->name);
        if (!bench_wants(b, name))
            continue;
        sums expected;
        kb_random *random = kb_random_new(seed);
        require(random, "draw numbers");
        write_table(kind, random, &expected);
        kb_random_free(random);
        python = python ? python : bench_python_start("read", "read.py");
        bench_python_text(python, "path", table_path);
        bench_python_array(python, "columns", &(double){(double)kind->columns}, 0, NULL);
        bench_python_array(python, "used", &(double){(double)kind->used}, 0, NULL);
        command ours = {{BENCH_COMMAND, "einsum", "ij->j", table_path, "--format", "csv",
                         kind->used < kind->columns ? "--columns" : NULL, "1,2"},
                        .expected = &expected};
        bench_python_peer floats = {python, "as_floats", returned_the_sums, &expected};
        bench_python_peer integers = {python, "as_integers", returned_the_sums, &expected};
        bench_entrant entrants[] = {{"kobai", run_command, printed_the_sums, &ours},
                                    bench_python_entrant("loadtxt", &floats),
                                    bench_python_entrant("loadtxt as integers", &integers)};
        bench_case(b, name, entrants, kind->style == 'p' ? 3 : 2);
    }
    if (python)
        bench_python_stop(python);
}

static bool printed_the_size(void *state)
{
    const command *c = state;
    return strstr(output_of(c), c->expected) != NULL;
}

typedef struct model_size {
    const char *name;
    size_t rows, cols, entries;
} model_size;

static void race_model(bench *b, const char *name, model_size size)
{
    char ours[96], glpk[96], clp[96];
    snprintf(ours, sizeof ours, "%zu rows, %zu variables, %zu entries", size.rows, size.cols,
             size.entries);
    snprintf(glpk, sizeof glpk, "(matrix) = %8zu\n", size.entries);
    snprintf(clp, sizeof clp, "%zu rows, %zu columns and %zu elements", size.rows, size.cols,
             size.entries);
    command commands[] = {{{BENCH_COMMAND, "lp", model_path, "--no-solve"}, .expected = ours},
                          {{"glpsol", "--check", "--mps", model_path}, .expected = glpk},
                          {{"clp", "-import", model_path, "-quit"}, .expected = clp}};
    bench_entrant entrants[] = {{"kobai", run_command, printed_the_size, &commands[0]},
                                {"GLPK", run_command, printed_the_size, &commands[1]},
                                {"CLP", run_command, printed_the_size, &commands[2]}};
    bench_case(b, name, entrants, 3);
}

/* Each column has a cost and five entries, one in each fifth of the rows. */
static void write_model(model_size size, kb_random *random)
{
    FILE *file = fopen(model_path, "w");
    require(file, "write a model");
    fputs("NAME          RANDOM\nROWS\n N  COST\n", file);
    for (size_t i = 0; i < size.rows; i++)
        fprintf(file, " L  R%zu\n", i);
    fputs("COLUMNS\n", file);
    for (size_t j = 0, fifth = size.rows / 5; j < size.cols; j++) {
        fprintf(file, "    X%-7zu  COST      %12.3f", j, kb_random_uniform(random));
        for (size_t k = 0; k < 5; k++) {
            if (k % 2)
                fprintf(file, "    X%-7zu", j);
            fprintf(file, "%*sR%-7zu  %12.5f%s", k % 2 ? 2 : 3, "",
                    k * fifth + kb_random_below(random, fifth), 1 + kb_random_uniform(random),
                    k % 2 ? "" : "\n");
        }
    }
    fputs("RHS\n", file);
    for (size_t i = 0; i < size.rows; i++)
        fprintf(file, "    RHS       R%-7zu  %12zu\n", i, 1 + kb_random_below(random, 99));
    fputs("ENDATA\n", file);
    require(fclose(file) == 0, "write a model");
}

static void race_models(bench *b)
{
    static const model_size netlib[] = {{"maros-r7", 3136, 9408, 144848},
                                        {"fit2d", 25, 10500, 129018},
                                        {"pilot87", 2030, 4883, 73152},
                                        {"wood1p", 244, 2594, 70215}};
    const char *data = getenv("KOBAI_DATA");
    char name[64], packed[FILENAME_MAX];
    for (const model_size *m = netlib; m < netlib + sizeof netlib / sizeof *netlib; m++) {
        snprintf(name, sizeof name, "MPS, %s", m->name);
        if (!bench_wants(b, name))
            continue;
        snprintf(packed, sizeof packed, "%s/netlib/%s.mps.gz", data ? data : "", m->name);
        require(run_into((const char *[]){"gzip", "-dc", packed, NULL}, model_path),
                "find the models: KOBAI_DATA must name a folder with netlib/");
        race_model(b, name, *m);
    }
    size_t cols = 150000 + kb_random_below(bench_random(b), 100000);
    snprintf(name, sizeof name, "MPS, random, %zu columns", cols);
    if (bench_wants(b, name)) {
        model_size size = {"random", cols / 3, cols, 5 * cols};
        write_model(size, bench_random(b));
        race_model(b, name, size);
    }
}

int main(int argc, char **argv)
{
    bench *b = bench_begin("read", 1.5, argc, argv);
    require(mkdtemp(folder) && atexit(remove_files) == 0, "make a temporary folder");
    snprintf(table_path, sizeof table_path, "%s/table.csv", folder);
    snprintf(model_path, sizeof model_path, "%s/model.mps", folder);
    snprintf(output_path, sizeof output_path, "%s/output", folder);
    race_tables(b);
    race_models(b);
    return bench_end(b);
}
