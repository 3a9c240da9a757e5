#include "report/plot/sum.h"

#include <math.h>
#include <string.h>

double kb_quadratic_at(kb_xy p, const void *quadratic)
{
    const kb_quadratic *q = quadratic;
    return (q->xx * p.x + q->xy * p.y + q->x) * p.x + (q->yy * p.y + q->y) * p.y + q->constant;
}

kb_caption kb_coefficient(double x)
{
    return kb_numeral(x, x == floor(x) && fabs(x) < 1e10 ? 10 : 6);
}

static void add_term(kb_caption *sum, double coefficient, const char *name, bool words)
{
    if (coefficient == 0)
        return;
    const char *sign = coefficient < 0 ? (*sum->text ? " − " : "−") : (*sum->text ? " + " : "");
    kb_caption size = kb_coefficient(fabs(coefficient));
    if (*name && strcmp(size.text, "1") == 0)
        *sum = kb_say("%s%s%s", sum->text, sign, name);
    else
        *sum = kb_say("%s%s%s%s%s", sum->text, sign, size.text, *name && words ? " " : "", name);
}

static bool is_symbol(const char *name)
{
    return *name && name[1 + strspn(name + 1, "0123456789")] == '\0';
}

kb_caption kb_quadratic_caption(kb_quadratic q, const char *x, const char *y)
{
    kb_caption sum = {""}, u = kb_shortened(x, 1, 12), v = kb_shortened(y, 1, 12);
    bool words = !is_symbol(x) || !is_symbol(y);
    add_term(&sum, q.xx, KB_SAY("%s²", u.text), words);
    add_term(&sum, q.xy, KB_SAY("%s%s%s", u.text, words ? "·" : "", v.text), words);
    add_term(&sum, q.yy, KB_SAY("%s²", v.text), words);
    add_term(&sum, q.x, u.text, words);
    add_term(&sum, q.y, v.text, words);
    add_term(&sum, q.constant, "", words);
    return *sum.text ? sum : kb_say("0");
}
