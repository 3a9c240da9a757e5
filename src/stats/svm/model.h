/* What a result of kb_svm keeps, in the terms in which it was trained: z = (x − mean) scale. */
#ifndef KB_STATS_SVM_MODEL_H
#define KB_STATS_SVM_MODEL_H

#include <kobai/svm.h>

/* f(z) = Σⱼ cⱼ K(point picks[j], z) + b. A linear machine has one point, its w. */
typedef struct kb_expansion {
    size_t count, *picks;
    double *c, b;
    double *w;   /* d */
    void *block; /* also holds the arrays of the public machine */
} kb_expansion;

typedef struct kb_svm_model {
    size_t d, class_count, machine_count;
    double gamma; /* 0 for the linear kernel */
    double *mean, *scale;
    kb_svm_machine *machines;
    kb_expansion *expansions;
    size_t *support;
    kb_matrix points;
    void *block; /* holds the arrays above, but for the points */
} kb_svm_model;

static inline void kb_svm_transform(const kb_svm_model *model, const double *x, double *z)
{
    for (size_t c = 0; c < model->d; c++)
        z[c] = (x[c] - model->mean[c]) * model->scale[c];
}

/* Trains machine m, whose classes are set, given the size of each class. Its status is the
 * outcome, and the picks of its expansion are left for the caller to fill in. */
void kb_train_machine(kb_svm_model *model, size_t m, const kb_svm_problem *problem,
                      const size_t *sizes, const kb_svm_options *options);

#endif
