/* A user's names stay text in every format, in every command that prints or writes them. */
#include "manual/pages.h"

static const char table[] =
    "<b>&,a_1%,=1+1,class\n"
    "1,2,0.5,=up\n2,1,0.1,=up\n1.5,2.5,0.9,=up\n1,1,0.3,=up\n2,3,0.2,=up\n"
    "6,5,0.7,<b>&\n7,8,0.4,<b>&\n8,6,0.8,<b>&\n6,7,0.6,<b>&\n9,9.5,0.35,<b>&\n";

#define FORMULA "('<b>&'-1)^2+('a_1%'-2)^2+'=1+1'^2"
#define POINT "\"'<b>&'=1,'a_1%'=1,'=1+1'=1\""
#define PROGRAM "'<b>&'+'a_1%'+'=1+1'"

/* Those with `writes` are run with --out too. */
static const struct {
    const char *line;
    bool writes;
} commands[] = {
    {"diff \"" FORMULA "\" --at " POINT, false},
    {"diff \"" FORMULA "; " PROGRAM "\"", false},
    {"quadform \"'<b>&'^2+'a_1%'*'=1+1'\"", false},
    {"roots \"'<b>&'^2=2; 'a_1%'=1; '=1+1'=3\" --from " POINT, false},
    {"minimize \"" FORMULA "\" --from " POINT, false},
    {"minimize \"" FORMULA "\" --subject-to \"" PROGRAM "=1\"", false},
    {"minimize \"" FORMULA "\" --check '[1 1 1]'", false},
    {"lp \"max " PROGRAM "; " PROGRAM "<=1\" --dual", false},
    {"lp \"max " PROGRAM "; " PROGRAM "<=1\" --method revised --no-presolve", false},
    {"qp \"min " FORMULA "; " PROGRAM "<=1\"", false},
    {"fit \"'=1+1' = p*'<b>&' + q*'a_1%'\" t.csv", true},
    {"svd t.csv", false},
    {"dp path arcs.csv --from '<b>&' --to =1+1", false},
    {"dp knapsack items.csv --capacity 9", false},
    {"match '<b>&' '=a_1%'", false},
    {"kmeans t.csv -k 2", true},
    {"em t.csv -k 1", true},
    {"pca t.csv --reconstruct", true},
    {"whiten t.csv", true},
    {"svm t.csv --target class --predict t.csv", true},
    {"line t.csv --errors input", true},
    {"likelihood \"log(r) - r*'<b>&'*'a_1%'*'=1+1'\" t.csv --from r=1", false},
    {"gaussian t.csv", false},
    {"gp t.csv --target 3", false},
    {"train 'affine outputs' --data t.csv --target class --epochs 2", false},
    {"predict t.safetensors t.csv", true},
    {"tune 'affine outputs' --data t.csv --target class --search rate=0.01..0.1 --trials 2 "
     "--epochs 2",
     false},
    {"perceptron t.csv --target class", false},
};

static const char *output_of(const char *command, const char *rest)
{
    kb_text line = {0};
    kb_text_format(&line, "kobai %s %s", command, rest);
    outcome run = run_line(line.data);
    ck_assert_msg(run.exit_status <= 1, "%s:\n%.3000s", line.data, run.out);
    kb_free(line.data);
    return run.out;
}

static void expect_none(const char *text, const char *part)
{
    const char *at = strstr(text, part);
    ck_assert_msg(!at, "%s stands bare in:\n%.600s", part,
                  at - kb_min_size((size_t)(at - text), 300));
}

static void expect_no_formula(const char *csv)
{
    static const char *const cell_starts[] = {"\n=", ",=", "\n\"=", ",\"="};
    ck_assert(csv[0] && csv[0] != '=');
    for (size_t k = 0; k < KB_LENGTH(cell_starts); k++)
        expect_none(csv, cell_starts[k]);
}

TEST_EACH(names_stay_text, KB_LENGTH(commands))
{
    scratch_file("t.csv", table);
    scratch_file("arcs.csv", "from,to,weight\n<b>&,a_1%,1\na_1%,=1+1,2\n");
    scratch_file("items.csv", "item,weight,value\n<b>&,1,2\na_1%,2,3\n=1+1,3,4\n");
    const char *line = commands[_i].line;
    if (starts(line, "predict"))
        output_of("train 'affine outputs' --data t.csv --target class",
                  "--epochs 2 --out t.safetensors");
    const char *text = output_of(line, "--steps --format latex");
    expect_contains(text, "\\&");
    expect_none(text, "<b>");
    expect_none(text, "a_1");
    expect_none(text, "1%");
    text = output_of(line, "--steps --format markdown");
    expect_contains(text, "\\&");
    expect_none(text, "<b>");
    expect_none(text, "a_1");
    expect_no_formula(output_of(line, "--steps --format csv"));
    if (commands[_i].writes)
        expect_no_formula(output_of(line, "--out out.csv >report.txt && cat out.csv"));
}
