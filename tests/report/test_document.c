#include "support/test.h"

#include "core/latex.h"
#include "report/document.h"

static char *printed;
static size_t printed_size;

static FILE *capture(void)
{
    free(printed);
    return open_memstream(&printed, &printed_size);
}

static kb_print_options in_format(kb_format format)
{
    kb_print_options options = kb_print_defaults();
    options.format = format;
    return options;
}

static const char *matrix_in(kb_format format)
{
    const double a[] = {1.5, -20, 99, -0.0, 1e-7, 99};
    kb_print_options options = in_format(format);
    FILE *stream = capture();
    expect_status(kb_print_matrix(stream, (kb_const_matrix){a, 2, 2, 3}, &options), KB_OK);
    fclose(stream);
    return printed;
}

TEST(a_matrix_in_every_format)
{
    ck_assert_str_eq(matrix_in(KB_TEXT), "[ 1.5  -20     ]\n"
                                         "[ 0      1e-07 ]\n");
    ck_assert_str_eq(matrix_in(KB_CSV), "1.5,-20\n-0,1e-07\n");
    expect_contains(matrix_in(KB_JSON), "\"matrix\": [[1.5, -20.0], [-0.0, ");
    expect_contains(matrix_in(KB_LATEX), "{rr}\n1.5 & -20 \\\\\n0 & 1 \\times 10^{-7}\n");
    expect_contains(matrix_in(KB_MARKDOWN), "$$\n\\left[");
}

static const char *fractions_in(kb_format format)
{
    const char *texts[] = {"-18/5", "1", "3", "1/12"};
    kb_print_options options = in_format(format);
    kb_document doc = kb_document_begin(&options);
    kb_add(&doc, "", kb_augmented(kb_fraction_grid("A", texts, 2, 2, 2), 1));
    FILE *stream = capture();
    expect_status(kb_document_print(&doc, stream), KB_OK);
    fclose(stream);
    return printed;
}

TEST(fractions_in_every_format)
{
    ck_assert_str_eq(fractions_in(KB_TEXT), "[ -18/5  |  1    ]\n"
                                            "[   3    |  1/12 ]\n");
    ck_assert_str_eq(fractions_in(KB_CSV), "-18/5,1\n3,1/12\n");
    expect_contains(fractions_in(KB_JSON), "[[\"-18/5\", \"1\"], [\"3\", \"1/12\"]]");
    expect_contains(fractions_in(KB_LATEX), "{r|r}\n-\\frac{18}{5} & 1 ");
    expect_contains(fractions_in(KB_MARKDOWN), "3 & \\frac{1}{12}\n");
}

static const char *const awkward[] = {"=a_1%", "<b>&|$"};

/* Two steps that differ in their values, and a result. */
static kb_status print_sample(void *format)
{
    kb_steps *steps = kb_steps_new();
    kb_trace trace = kb_steps_trace(steps);
    const double x[] = {0.1 + 0.2, NAN};
    kb_status status = KB_NO_MEMORY;
    if (steps && !KB_TRACE(trace, 0, kb_point("x", x, 2), kb_real("f", 3)) &&
        !KB_TRACE(trace, 1, kb_point("x", x, 2), kb_flag("accepted", true), kb_real("f", 2))) {
        kb_print_options options = in_format(*(kb_format *)format);
        options.names = awkward;
        options.steps = steps;
        kb_document doc = kb_document_begin(&options);
        kb_add_steps(&doc, "Working");
        kb_add_heading(&doc, "Answer");
        kb_add(&doc, "point", kb_point("x", x, 2));
        kb_add(&doc, "only for people", kb_count(NULL, 123456789));
        kb_add(&doc, NULL, kb_grid("A", x, 1, 1, 1));
        kb_add_status(&doc, KB_STALLED, "no step helps");
        FILE *stream = capture();
        status = kb_document_print(&doc, stream);
        fclose(stream);
        ck_assert(status == KB_OK || printed_size == 0);
    }
    kb_steps_free(steps);
    return status;
}

static const char *sample_in(kb_format format)
{
    expect_survives_no_memory(print_sample, &format);
    return printed;
}

TEST(text_is_aligned_and_rounded)
{
    ck_assert_str_eq(sample_in(KB_TEXT), "Working\n"
                                         "  step  =a_1%  <b>&|$  accepted  f\n"
                                         "     0    0.3                    3\n"
                                         "     1    0.3          yes       2\n"
                                         "\n"
                                         "Answer\n"
                                         "  point            =a_1% = 0.3, <b>&|$ = none\n"
                                         "  only for people  123456789\n"
                                         "  status           stalled\n"
                                         "  Not solved: no step helps.\n");
}

TEST(json_keeps_every_digit_and_has_null_for_what_does_not_exist)
{
    outcome run = {.out = sample_in(KB_JSON), .err = ""};
    run.json = json_loads(run.out, JSON_REJECT_DUPLICATES, NULL);
    expect_within(number_at(run, "x.=a_1%"), 0.1 + 0.2, 0, 0);
    ck_assert(json_is_null(json_at(run, "x.<b>&|$")) && json_is_null(json_at(run, "seconds")));
    ck_assert(json_is_true(json_at(run, "steps.1.accepted")));
    ck_assert_str_eq(string_at(run, "status"), "stalled");
    ck_assert_uint_eq(json_object_size(run.json), 6);
    json_decref(run.json);
}

TEST(csv_has_the_steps_and_then_the_result)
{
    const char *csv = sample_in(KB_CSV);
    expect_contains(csv, ",accepted,f\n0,0.30000000000000004,,,3\n1,0.30000000000000004,,true,2\n\n"
                         "name,row,column,value\n");
    expect_contains(csv, "\nA,1,1,0.30000000000000004\nstatus,,,stalled\n");
    ck_assert(!strstr(csv, ",=") && !strstr(csv, ",\"="));
}

TEST(names_stay_text_in_markdown_and_latex)
{
    expect_contains(sample_in(KB_MARKDOWN), "| step | =a\\_1% | \\<b\\>\\&\\|\\$ | accepted | f |");
    expect_contains(sample_in(KB_LATEX),
                    "step & =a\\_1\\% & \\textless{}b\\textgreater{}\\&\\textbar{}\\$ &");
}

TEST(names_in_mathematics)
{
    kb_text text = {0};
    const char *const names[] = {"x", "b12", "w_0", "alpha", "θ2", "rate", "a}\\b"};
    for (size_t i = 0; i < KB_LENGTH(names); i++) {
        kb_latex_name(&text, names[i]);
        kb_text_add(&text, " ");
    }
    ck_assert_str_eq(text.data, "x b_{12} w_{0} {\\alpha} {\\theta}_{2} \\text{rate} "
                                "\\text{a\\}\\textbackslash{}b} ");
    kb_free(text.data);
}

TEST(printers_report_their_failures)
{
    const double one = 1;
    kb_print_options options = in_format(KB_JSON);
    FILE *full = fopen("/dev/full", "w");
    ck_assert(full && setvbuf(full, NULL, _IONBF, 0) == 0);
    expect_status(kb_print_vector(full, &one, 1, &options), KB_IO_ERROR);
    options.names = (const char *const[]){"\xff"};
    expect_status(kb_print_vector(full, &one, 1, &options), KB_BAD_INPUT);
    options = (kb_print_options){.digits = 0};
    expect_status(kb_print_vector(full, &one, 1, &options), KB_BAD_INPUT);
    fclose(full);
}

static char *latex_of_matrix(size_t rows, size_t cols)
{
    static double entries[40 * 12];
    for (size_t k = 0; k < rows * cols; k++)
        entries[k] = 1000000.0 + (double)k;
    static char *text;
    static size_t size;
    FILE *stream = open_memstream(&text, &size);
    kb_print_options options = kb_print_defaults();
    options.format = KB_LATEX;
    expect_status(kb_print_matrix(stream, kb_view(entries, rows, cols), &options), KB_OK);
    fclose(stream);
    return text;
}

TEST(latex_deals_out_what_is_too_large_for_a_page)
{
    for (size_t rows = 2; rows <= 40; rows += 38) {
        char *text = latex_of_matrix(rows, 12);
        expect_contains(text, rows == 2 ? "\\right.\\cdots" : "columns 1 to");
        for (size_t k = 0; k < rows * 12; k++) {
            char entry[KB_NUMBER_SIZE];
            kb_format_into(entry, sizeof entry, "%zu", 1000000 + k);
            expect_contains(text, entry);
            ck_assert(!strstr(strstr(text, entry) + 1, entry));
        }
        free(text);
    }
}

TEST(latex_prose_sets_indices_and_fractions_but_not_names)
{
    kb_text text = {0};
    kb_latex_prose(&text, "x2 at 18/5. G01, a1.csv, 1/2/2020, 1e5, (a)^2");
    ck_assert_str_eq(text.data, "\\ensuremath{x_{2}} at \\ensuremath{\\frac{18}{5}}. G01, a1.csv, "
                                "1/2/2020, 1e5, (a)\\ensuremath{{}^{2}}");
    kb_free(text.data);
}
