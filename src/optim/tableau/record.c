/* The step records of the tableau, which kobai/lp.h describes. */
#include "optim/tableau/run.h"

#include "core/fail.h"
#include "core/memory.h"
#include "core/value.h"

/* What a record says of the pivot that led to it. */
typedef struct arrival {
    const char *entering, *leaving, *note;
    const char **ratios;
    size_t ratio_count;
    bool degenerate;
} arrival;

static const char *phase_name(const kb_tableau_run *run)
{
    static const char *const names[2][2] = {{"primal 1", "primal 2"}, {"dual 1", "dual 2"}};
    return names[run->rule.dual][run->phase - 1];
}

/* The corner of the tableau has −w in the primal phase 1, and otherwise z or −z. */
static void get_objective(const kb_tableau_run *run, mpq_t objective)
{
    bool artificial = run->phase == 1 && !run->rule.dual;
    kb_set_signed(objective, artificial ? -1 : run->t.lp->sense, KB_RHS(&run->t, run->t.m));
}

static kb_status send(kb_tableau_run *run, const arrival *a, const char **entries,
                      const char **labels, const char *objective, const double *x)
{
    const kb_tableau *t = &run->t;
    const char **basis = labels + t->n + 1;
    for (size_t c = 0; c <= t->n; c++)
        labels[c] = c < t->n ? run->names[c] : "rhs";
    for (size_t r = 0; r < t->m; r++)
        basis[r] = run->names[t->rows[r].basic];
    kb_value tableau = kb_fraction_grid("tableau", entries, t->m + 1, t->n + 1, t->n + 1);
    kb_value values[] = {kb_words("phase", phase_name(run)),
                         kb_words("entering", a->entering),
                         kb_words("leaving", a->leaving),
                         kb_fraction_list("ratios", a->ratios, a->ratio_count),
                         kb_flag("degenerate", a->degenerate),
                         kb_fraction("objective", objective),
                         kb_point("x", x, t->lp->n),
                         kb_word_list("columns", labels, t->n),
                         kb_count("artificials", t->n - t->first_artificial),
                         kb_word_list("basis", basis, t->m),
                         kb_augmented(kb_labelled(tableau, NULL, labels), t->n),
                         kb_words("note", a->note),
                         kb_word_list("meanings", run->names + t->n, t->n)};
    kb_step step = {run->iterations, KB_LENGTH(values) - (run->recorded > 0), values};
    run->recorded += tableau.rows * tableau.cols;
    if (run->recorded > KB_LP_MAX_RECORDED)
        return kb_fail(run->message, KB_TOO_LARGE,
                       "the tableaux of the steps have more than %d entries, which is their limit; "
                       "ask for fewer iterations",
                       KB_LP_MAX_RECORDED);
    kb_trace trace = run->options->trace;
    return trace.on_step(&step, trace.user) ? kb_stopped(run->message) : KB_OK;
}

/* The model's variables at the basis, for kb_free; or NULL. */
static double *vertex_of(const kb_tableau *t)
{
    mpq_t *exact = kb_fractions_new(t->lp->n);
    double *x = exact ? kb_alloc(t->lp->n, sizeof *x) : NULL;
    if (x)
        kb_tableau_point(t, exact);
    for (size_t j = 0; x && j < t->lp->n; j++)
        x[j] = kb_fraction_to_double(exact[j]);
    kb_fractions_free(exact, t->lp->n);
    return x;
}

static kb_status record_in_full(kb_tableau_run *run, const arrival *a, const mpq_t objective)
{
    const kb_tableau *t = &run->t;
    kb_text text = {0};
    kb_text_fraction(&text, objective);
    const char **entries = kb_fraction_texts(t->entries, (t->m + 1) * (t->n + 1));
    const char **labels = kb_alloc(t->n + 1 + t->m, sizeof *labels);
    double *x = vertex_of(t);
    kb_status status = entries && labels && x && !text.failed
                           ? send(run, a, entries, labels, text.data, x)
                           : kb_no_memory(run->message);
    kb_free(x);
    kb_free(labels);
    kb_free(entries);
    kb_free(text.data);
    return status;
}

static kb_status record(kb_tableau_run *run, const arrival *a)
{
    if (!run->options->trace.on_step && !run->options->progress.on_step)
        return KB_OK;
    mpq_t objective;
    mpq_init(objective);
    get_objective(run, objective);
    kb_status status = KB_OK;
    if (kb_lp_watch_report(run->watch, run->iterations, phase_name(run),
                           run->phase == 2 ? kb_fraction_to_double(objective) : NAN))
        status = kb_stopped(run->message);
    else if (run->options->trace.on_step)
        status = record_in_full(run, a, objective);
    mpq_clear(objective);
    return status;
}

kb_status kb_record_start(kb_tableau_run *run, const char *note)
{
    return record(run, &(arrival){.note = note});
}

kb_status kb_pivot_and_record(kb_tableau_run *run, const kb_pivot *pivot)
{
    kb_tableau *t = &run->t;
    size_t row = kb_pivot_row(run, pivot), column = kb_pivot_column(run, pivot);
    arrival a = {.entering = run->names[column],
                 .leaving = run->names[t->rows[row].basic],
                 .note = pivot->note,
                 .degenerate = !pivot->tested || mpq_sgn(t->ratios[pivot->place]) == 0};
    if (run->options->trace.on_step && pivot->tested) {
        a.ratio_count = kb_rule_places(&run->rule, t);
        a.ratios = kb_fraction_texts(t->ratios, a.ratio_count);
        if (!a.ratios)
            return kb_no_memory(run->message);
        for (size_t k = 0; k < a.ratio_count; k++)
            if (!kb_rule_limits(&run->rule, t, pivot->line, k))
                a.ratios[k] = NULL;
    }
    kb_status status = kb_tableau_pivot(t, row, column, run->message);
    if (status == KB_OK) {
        run->iterations++;
        status = record(run, &a);
    }
    kb_free(a.ratios);
    return status;
}
