/* The row `einsum`. kobai's time is that of kb_einsum, which parses, plans and allocates anew for
 * every call. NumPy runs at each of its settings, and may keep its path and its output. */
#include "python_peer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_OPERANDS = 6,
    MOST_PLAIN_TERMS = 300000000, /* beyond these, NumPy without a path is hopeless */
};

typedef struct family {
    const char *kind, *subscripts;
    /* Indices with their sizes. A size after "=" stays; one after "~" varies by a quarter. */
    const char *sizes;
} family;

static const family families[] = {
    {"tiny", "ij,jk->ik", "ijk=3"},
    {"tiny", "ij,j->i", "ij~6"},
    {"tiny", "i,ij,j->", "ij~5"},
    {"tiny", "ijk,j,k->i", "ijk=3"},
    {"tiny", "ijkl,kl->ij", "ijkl=3"},
    {"tiny", "ia,ab,jb->ij", "ijab~4"},
    {"batched", "bij,bjk->bik", "b~10000 ijk=4"},
    {"batched", "bij,bkj->bik", "b~2000 ijk~11"},
    {"batched", "bij,bj->bi", "b~50000 ij=3"},
    {"batched", "bi,bi->b", "b~20000 i~30"},
    {"batched", "bi,ij,bj->b", "b~10000 ij~16"},
    {"batched", "bhqd,bhkd->bhqk", "bh~8 qkd~56"},
    {"chained", "ij,jk,kl->il", "ijkl~40"},
    {"chained", "ij,jk,kl,lm->im", "ijklm~300"},
    {"chained", "ij,jk,kl,l->i", "ijkl~500"},
    {"chained", "pi,qj,ijkl,rk,sl->pqrs", "pqrsijkl~20"},
    {"chained", "ijk,jr,kr->ir", "ijk~100 r~16"},
    {"chained", "ab,aic,ij,bjd->cd", "abcd~48 ij~4"},
    {"transposing", "abcd,dbea->ce", "abcde~40"},
    {"transposing", "abc,bd->adc", "abcd~80"},
    {"transposing", "aebf,dfce->abcd", "abcdef~20"},
    {"transposing", "abcd,ec->ebad", "abcde~30"},
    {"transposing", "ijk,kji->j", "ijk~100"},
    {"transposing", "ij,ji->ij", "ij~900"},
};

typedef struct contraction {
    const char *subscripts;
    size_t count;
    kb_tensor operands[MOST_OPERANDS];
    kb_tensor *answer;
    const bench_python_peer *reference;
} contraction;

static void run_ours(void *state)
{
    contraction *c = state;
    kb_tensor_free(c->answer);
    kb_einsum(c->subscripts, c->operands, c->count, &c->answer, NULL, NULL);
}

/* Ours is judged by NumPy's, and each of NumPy's by ours. */
static bool agrees_with_ours(const double *answer, size_t count, void *state)
{
    const kb_tensor *ours = ((contraction *)state)->answer;
    if (!ours || kb_tensor_count(ours) != count)
        return false;
    double difference = 0, size = 0;
    for (size_t i = 0; i < count; i++) {
        difference += fabs(answer[i] - ours->data[i]);
        size += fabs(answer[i]);
    }
    return difference <= 1e-11 * size;
}

static bool ours_is_correct(void *state)
{
    bench_python_peer reference = *((contraction *)state)->reference;
    bench_python_seconds(&reference, 1);
    return bench_python_entrant("", &reference).correct(&reference);
}

/* Fills size[letter], appends the sizes to `name`, and returns their product. */
static double draw_sizes(const char *text, kb_random *random, size_t size[128], char *name)
{
    double terms = 1;
    while (*text) {
        size_t letters = strcspn(text, "=~");
        char *end;
        double typical = strtod(text + letters + 1, &end);
        for (size_t k = 0; k < letters; k++) {
            double factor = text[letters] == '~' ? 0.75 + kb_random_uniform(random) / 2 : 1;
            size_t n = size[(int)text[k]] = (size_t)lround(typical * factor);
            name += sprintf(name, "%c%zu", terms > 1 ? 'x' : ' ', n);
            terms *= (double)n;
        }
        text = end + (*end == ' ');
    }
    return terms;
}

static void race(bench *b, bench_python *python, const char *name, contraction *c, double terms)
{
    bench_python_peer peers[] = {{python, "best_path", agrees_with_ours, c},
                                 {python, "optimized", agrees_with_ours, c},
                                 {python, "plain", agrees_with_ours, c},
                                 {python, "plain_into_output", agrees_with_ours, c}};
    c->reference = &peers[0];
    bench_entrant entrants[] = {{"kobai", run_ours, ours_is_correct, c},
                                bench_python_entrant("NumPy, optimal path", &peers[0]),
                                bench_python_entrant("NumPy, optimize=True", &peers[1]),
                                bench_python_entrant("NumPy, optimize=False", &peers[2]),
                                bench_python_entrant("NumPy, optimize=False, out", &peers[3])};
    bench_case(b, name, entrants, terms > MOST_PLAIN_TERMS ? 3 : 5);
    kb_tensor_free(c->answer);
}

static void run_family(bench *b, bench_python *python, const family *f, kb_random *random)
{
    char name[128];
    size_t size[128] = {0};
    int length = sprintf(name, "%s %s", f->kind, f->subscripts);
    double terms = draw_sizes(f->sizes, random, size, name + length);
    if (!bench_wants(b, name))
        return;
    contraction c = {.subscripts = f->subscripts};
    double *numbers[MOST_OPERANDS] = {NULL};
    bench_python_text(python, "subscripts", f->subscripts);
    for (const char *at = f->subscripts; *at != '>'; at++, c.count++) {
        size_t shape[KB_MAX_RANK], rank = 0, count = 1;
        for (; *at != ',' && *at != '-'; at++)
            count *= shape[rank++] = size[(int)*at];
        double *x = numbers[c.count] = malloc((count + 1) * sizeof *x);
        if (!x)
            abort();
        for (size_t i = 0; i < count; i++)
            x[i] = kb_random_uniform(random) - 0.5;
        c.operands[c.count] = kb_tensor_view(x, rank, shape);
        bench_python_array(python, (char[]){'A', (char)('0' + c.count), '\0'}, x, rank, shape);
    }
    race(b, python, name, &c, terms);
    for (size_t k = 0; k < MOST_OPERANDS; k++)
        free(numbers[k]);
}

int main(int argc, char **argv)
{
    bench *b = bench_begin("einsum", 2, argc, argv);
    bench_python *python = bench_python_start("einsum", "einsum.py");
    for (size_t i = 0; i < sizeof families / sizeof *families; i++) {
        kb_random *random = bench_case_random(b);
        run_family(b, python, &families[i], random);
        kb_random_free(random);
    }
    bench_python_stop(python);
    return bench_end(b);
}
