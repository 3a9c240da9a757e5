#include "support/test.h"

#include "io/number.h"

static void expect_as_strtod(const char *text)
{
    double ours = kb_plain_number(kb_slice_of(text), '.'), theirs = strtod(text, NULL);
    if (ours != theirs || !signbit(ours) != !signbit(theirs))
        ck_abort_msg("%s gave %a, not %a", text, ours, theirs);
    char line[128];
    size_t length = kb_format_into(line, sizeof line, "%s,12345678\n", text);
    const char *end = kb_take_plain_numbers((kb_slice){line, line + length}, ',', '.', &ours, 1);
    if (ours != theirs || end != (isfinite(theirs) ? line + strlen(text) : NULL))
        ck_abort_msg("%s was misread within a line", text);
}

TEST(the_hard_cases_of_rounding)
{
    static const char *const texts[] = {
        "9007199254740993",
        "9007199254740995",
        "9007199254740993.0000000001",
        "1e23",
        "8.41e21",
        "2.2250738585072011e-308",
        "4.9e-324",
        "2.4703282292062327e-324",
        "2.4703282292062328e-324",
        "1.7976931348623158e308",
        "1.7976931348623159e308",
        "-0.0",
        "0e999",
        "1e-99999999999999999999",
        "18446744073709551616",
        "0.000000000000000000000000000001",
        "1e18446744073709551617",
    };
    for (size_t i = 0; i < KB_LENGTH(texts); i++)
        expect_as_strtod(texts[i]);
}

TEST(numbers_round_as_the_c_library_rounds_them)
{
    kb_random *random = kb_random_new(1);
    for (int trial = 0; trial < 200000; trial++) {
        int range = trial % 2 ? 1070 : 60, digits = (int)kb_random_below(random, 22);
        double x = ldexp(kb_random_normal(random),
                         (int)kb_random_below(random, 2 * (size_t)range) - range - range / 20);
        char text[64];
        kb_format_into(text, sizeof text, "%.*g", digits, x);
        expect_as_strtod(text);
        /* As near as 19 digits come to half-way between two doubles. */
        kb_format_into(text, sizeof text, "%.18Le", ((long double)x + nextafter(x, 0)) / 2);
        expect_as_strtod(text);
    }
    kb_random_free(random);
}

TEST(written_numbers_read_back_and_are_short)
{
    kb_random *random = kb_random_new(2);
    char text[KB_NUMBER_SIZE], typed[KB_NUMBER_SIZE];
    for (int trial = 0; trial < 50000; trial++) {
        double x = ldexp(kb_random_normal(random), (int)kb_random_below(random, 80) - 25);
        kb_write_number(text, x);
        expect_within(strtod(text, NULL), x, 0, 0);
        kb_format_into(typed, sizeof typed, "%.*g", 1 + trial % 15, x);
        x = strtod(typed, NULL);
        kb_format_into(typed, sizeof typed, "%.15g", x);
        kb_write_number(text, x);
        if (strcmp(text, typed) != 0)
            ck_abort_msg("%s was written as %s", typed, text);
    }
    kb_random_free(random);
}

static void expect_as_printf(double x, int digits)
{
    char ours[KB_NUMBER_SIZE], theirs[KB_NUMBER_SIZE];
    kb_write_rounded(ours, x, digits);
    kb_format_into(theirs, sizeof theirs, "%.*g", digits, x);
    if (strcmp(ours, theirs) == 0) {
        kb_write_number(ours, x);
        kb_format_exact(theirs, x);
    }
    if (strcmp(ours, theirs) != 0)
        ck_abort_msg("%s was written as %s", theirs, ours);
}

TEST(numbers_are_written_as_the_c_library_writes_them)
{
    static const double edges[] = {
        0,    0.5,  2.5,   0.125,  9.5,      99999.95, 9.99995e-5, 1e-4,     1e15,   1e17,
        1e22, 1e23, 1e100, 1e-100, 4.9e-324, 2e-308,   1.7e308,    INFINITY, 123456, 0.1};
    for (int digits = 1; digits <= 17; digits++)
        for (size_t i = 0; i < KB_LENGTH(edges); i++) {
            expect_as_printf(edges[i], digits);
            expect_as_printf(-edges[i], digits);
            expect_as_printf(nextafter(edges[i], 0), digits);
        }
    kb_random *random = kb_random_new(3);
    for (int trial = 0; trial < 60000; trial++) {
        int range = trial % 2 ? 1070 : 60;
        double x = trial % 3 ? kb_random_normal(random) : (double)kb_random_below(random, 1000);
        expect_as_printf(ldexp(x, (int)kb_random_below(random, 2 * (size_t)range) - range),
                         1 + trial % 17);
    }
    kb_random_free(random);
}

TEST(near_misses_are_no_numbers)
{
    static const char *const texts[] = {
        "",      "-",         ".",         "e5",         "1e",       "1e+",       "--1",
        "1.2.3", "12,34,567", "0,123,456", "1234,567.8", "1,234,56", "1 23",      "1/2",
        "12:30", "5%",        "nan",       "0x1p3",      "1234567:", "1.2345678/"};
    for (size_t i = 0; i < KB_LENGTH(texts); i++)
        ck_assert_msg(!kb_is_number(kb_slice_of(texts[i])), "%s", texts[i]);
}
