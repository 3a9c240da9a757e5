/* The numbers of an answer, each with the radius of what rounds to it. */
#include "check/judge.h"

#include "io/number.h"

#include <stdlib.h>

enum {
    LEAST_ROUNDED_WHOLE = 3, /* digits; nobody who writes 4 or 22 means 3.6 or 21.7 */
    MOST_BY_HAND = 14,       /* significant digits; more were printed by a program */
};

/* A program prints every digit of a double, but vouches for about so much. */
static const double printed_accuracy = 1e-8;

/* Half a unit in the last place of a plain number. */
static double radius_of(kb_slice number, double value)
{
    size_t significant = 0;
    double places = 0;
    bool point = false;
    const char *at = number.begin;
    for (; at < number.end && !strchr("eEdD", *at); at++) {
        significant += kb_is_digit(*at) && (significant > 0 || *at != '0');
        places += point;
        point |= *at == '.';
    }
    if (significant > MOST_BY_HAND)
        return printed_accuracy * fabs(value);
    if (places == 0 && significant < LEAST_ROUNDED_WHOLE)
        return 0;
    double exponent = at < number.end ? kb_plain_number((kb_slice){at + 1, number.end}, 0) : 0;
    return pow(10, exponent - places) / 2;
}

static bool read_plain(kb_slice text, double *value, double *radius)
{
    *value = kb_plain_number(text, '.');
    *radius = isfinite(*value) ? radius_of(text, *value) : NAN;
    return isfinite(*radius);
}

typedef struct entry {
    double real, radius, imag, imag_radius;
} entry;

/* 1.4*10^-3 and 1.4*10^(-3) become 1.4e-3. Returns the new end. */
static char *shorten_powers(char *text)
{
    for (char *times; (times = strstr(text, "*10^"));) {
        char *exponent = times + strlen("*10^");
        char *close = exponent + 1 + (*exponent == '(' ? strspn(exponent + 1, "+-0123456789") : 0);
        if (*exponent == '(' && *close == ')') {
            memmove(close, close + 1, strlen(close));
            exponent++;
        }
        *times = 'e';
        memmove(times + 1, exponent, strlen(exponent) + 1);
    }
    return text + strlen(text);
}

/* a, bi or a ± bi in plain numbers. */
static bool read_decimals(const char *text, entry *e)
{
    char packed[KB_MAX_NUMBER_BYTES + 1], *end = packed;
    for (; *text && end < packed + KB_MAX_NUMBER_BYTES; text++)
        if (*text != ' ' || (end > packed && kb_is_digit(end[-1]) && kb_is_digit(text[1])))
            *end++ = *text;
    *e = (entry){0};
    if (*text || end == packed)
        return false;
    *end = '\0';
    end = shorten_powers(packed);
    if (end[-1] != 'i')
        return read_plain((kb_slice){packed, end}, &e->real, &e->radius);
    char *sign = --end;
    while (sign > packed && !((*sign == '+' || *sign == '-') && !strchr("eE", sign[-1])))
        sign--;
    if (end == packed || end[-1] == '+' || end[-1] == '-')
        *end++ = '1';
    return (sign == packed || read_plain((kb_slice){packed, sign}, &e->real, &e->radius)) &&
           read_plain((kb_slice){sign, end}, &e->imag, &e->imag_radius);
}

/* A formula, which is exact. One that is linear in i, as (1+i*sqrt(3))/2 is, is complex. */
static kb_status read_formula(kb_judge *judge, const char *text, entry *e)
{
    kb_formula *formula;
    kb_error error;
    kb_status status = kb_formula_new(text, (const char *[]){"i"}, 1, &formula, &error);
    if (status == KB_NO_MEMORY)
        return kb_no_memory(judge->message);
    if (status != KB_OK && strstr(error.message, "ambiguous")) /* it says what to write for √2/2 */
        return kb_fail(judge->message, status, "%s", error.message);
    double curvature = NAN;
    *e = (entry){0};
    if (status == KB_OK) {
        kb_formula_evaluate(formula, &(double){1}, NULL, NULL, &curvature);
        kb_formula_evaluate(formula, &(double){0}, &e->real, &e->imag, NULL);
    }
    kb_formula_free(formula);
    if (curvature != 0 || !isfinite(e->real + e->imag))
        return kb_fail(judge->message, KB_BAD_INPUT,
                       "\"%s\" in the answer is no number such as 0.45, -18/5 or 1/sqrt(5)",
                       kb_snippet_of(kb_slice_of(text)).text);
    return KB_OK;
}

static kb_status add_entry(kb_judge *judge, const char *text, kb_box *box)
{
    const char *folded = kb_folded_copy(judge, text);
    if (!folded)
        return kb_no_memory(judge->message);
    entry e;
    if (!read_decimals(folded, &e))
        KB_TRY(read_formula(judge, text, &e));
    box->centre[box->count] = e.real;
    box->radius[box->count] = e.radius;
    box->imag[box->count] = e.imag;
    box->imag_radius[box->count++] = e.imag_radius;
    return KB_OK;
}

/* With ±, one entry for the upper signs and one for the lower. */
static kb_status add_entries(kb_judge *judge, const char *text, kb_box *box)
{
    if (!strstr(text, "±"))
        return add_entry(judge, text, box);
    for (const char *sign = "+-"; *sign; sign++) {
        char *copy = kb_plain_copy(judge, text);
        if (!copy)
            return kb_no_memory(judge->message);
        for (char *at = copy; (at = strstr(at, "±"));) { /* which has two bytes */
            at[0] = ' ';
            at[1] = *sign;
        }
        KB_TRY(add_entry(judge, copy, box));
    }
    return KB_OK;
}

/* The first of the characters outside round brackets, or the end. */
static char *find_outside(char *text, const char *characters)
{
    for (int depth = 0; *text && (depth > 0 || !strchr(characters, *text)); text++)
        depth += (*text == '(') - (*text == ')');
    return text;
}

/* Ends the text at one of the characters, and returns what follows. */
static char *cut(char *text, const char *characters)
{
    char *end = find_outside(text, characters);
    if (*end)
        *end++ = '\0';
    return end;
}

/* Commas set the entries off; without them spaces do, unless one has an operator beside it. */
static kb_status read_row(kb_judge *judge, char *row, kb_box *box)
{
    const char *separator =
        *find_outside(row, ",") || strstr(row, " ± ") || strstr(row, " × ") ? "," : " ";
    for (char *at = row + strspn(row, " "); *(at = find_outside(at, " ")); at++)
        if (strchr("+-*/^", at[-1]) || (at[1] && strchr("*/^", at[1])))
            separator = ",";
    while (*(row += strspn(row, " ,"))) {
        char *rest = cut(row, separator);
        KB_TRY(add_entries(judge, row, box));
        row = rest;
    }
    return KB_OK;
}

static kb_status read_rows(kb_judge *judge, char *text, kb_box *box)
{
    for (size_t width = 0; *text;) {
        char *rest = cut(text, ";\n[]");
        size_t before = box->count;
        KB_TRY(read_row(judge, text, box));
        text = rest;
        if (box->count == before)
            continue;
        width = box->rows++ ? width : box->count;
        if (box->count - before != width)
            return kb_fail(judge->message, KB_BAD_INPUT, "the rows of the answer differ in length");
    }
    if (box->count == 0)
        return kb_fail(judge->message, KB_BAD_INPUT, "a list in the answer is empty");
    box->rows = box->rows == box->count ? 1 : box->rows; /* a column is a list too */
    return KB_OK;
}

/* What stands around the brackets, as in [1 -2]/sqrt(5): a formula in which they count as i. */
static kb_status read_factor(kb_judge *judge, const char *text, const char *open, const char *close,
                             double *factor)
{
    size_t size = strlen(text) + sizeof "*i";
    char *formula;
    KB_JUDGE_ALLOC(judge, formula, size);
    kb_slice before = kb_trimmed((kb_slice){text, open});
    bool times = kb_slice_size(before) > 0 && !strchr("+-*", before.end[-1]);
    kb_format_into(formula, size, "%.*s%si%s", (int)(open - text), text, times ? "*" : "",
                   close + 1);
    entry e = {0};
    kb_status status = read_formula(judge, formula, &e);
    *factor = e.imag;
    if (status == KB_BAD_INPUT || e.real != 0)
        return kb_fail(judge->message, KB_BAD_INPUT,
                       "only a factor may stand beside a list, as in [1 -2]/sqrt(5)");
    return status;
}

/* Round brackets that hold a comma, and are not those of a function, become square ones. */
static void square_brackets(char *text)
{
    for (char *open = text; (open = strchr(open, '(')); open++) {
        char *before = open, *close = find_outside(open + 1, ",)");
        while (before > text && kb_is_digit(before[-1]))
            before--;
        bool list = *close == ',' && !(before > text && before[-1] >= 'a' && before[-1] <= 'z');
        close = find_outside(close, ")");
        if (list && *close) {
            *open = '[';
            *close = ']';
        }
        open = close - 1;
    }
}

/* Removes a sign of transposition from the start of the text, and says whether there was one. */
static bool drop_transposition(char *text)
{
    static const char *const signs[] = {"^T", "ᵀ", "'"};
    for (size_t k = 0; k < KB_LENGTH(signs); k++)
        if (strncmp(text, signs[k], strlen(signs[k])) == 0)
            return memset(text, ' ', strlen(signs[k]));
    return false;
}

kb_status kb_box_new(kb_judge *judge, size_t room, kb_box *box)
{
    *box = (kb_box){0};
    KB_JUDGE_ALLOC(judge, box->centre, 4 * room);
    box->radius = box->centre + room;
    box->imag = box->radius + room;
    box->imag_radius = box->imag + room;
    return KB_OK;
}

kb_status kb_read_complex(kb_judge *judge, const kb_answer_part *part, kb_box *box)
{
    *box = (kb_box){0};
    if (!part)
        return KB_OK;
    size_t most = strlen(part->text);
    char *text;
    KB_JUDGE_ALLOC(judge, text, most + 1);
    KB_TRY(kb_box_new(judge, most, box));
    square_brackets(memcpy(text, part->text, most));

    double factor = 1;
    char *open = strchr(text, '['), *close = strrchr(text, ']');
    bool transposed = close && drop_transposition(close + 1);
    if (open && close > open)
        KB_TRY(read_factor(judge, text, open, close, &factor));
    else if (*text == '(' && *(close = find_outside(text + 1, ")")) && !close[1])
        open = text;
    if (open && close > open) {
        *close = '\0';
        text = open + 1;
    }
    KB_TRY(read_rows(judge, text, box));
    if (transposed && box->rows > 1)
        return kb_fail(judge->message, KB_BAD_INPUT,
                       "only a list may be transposed, and no matrix");

    bool real = true;
    for (size_t k = 0; k < box->count; k++) {
        box->centre[k] *= factor;
        box->imag[k] *= factor;
        box->radius[k] *= fabs(factor);
        box->imag_radius[k] *= fabs(factor);
        real &= box->imag[k] == 0 && box->imag_radius[k] == 0;
    }
    if (real)
        box->imag = box->imag_radius = NULL;
    return KB_OK;
}

kb_status kb_read_reals(kb_judge *judge, const kb_answer_part *part, size_t count, kb_box *box)
{
    const char *name = part && *part->name ? part->name : "the answer";
    if (part && strstr(part->text, "±"))
        return kb_fail(judge->message, KB_BAD_INPUT, "%s has ±; check one sign at a time", name);
    KB_TRY(kb_read_complex(judge, part, box));
    if (box->imag)
        return kb_fail(judge->message, KB_BAD_INPUT, "%s must be real", name);
    if (part && (box->count != count || box->rows != 1))
        return kb_fail(judge->message, KB_BAD_INPUT, "%s must be %s %zu %s, and has %zu", name,
                       count == 1 ? "just" : "a list of", count,
                       count == 1 ? "number (decimals take a point)" : "numbers", box->count);
    return KB_OK;
}
