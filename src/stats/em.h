/* The EM iteration, for models that know more about themselves than a kb_em_problem can say. */
#ifndef KB_STATS_EM_H
#define KB_STATS_EM_H

#include <kobai/em.h>

#include "stats/anderson.h"

typedef struct kb_em_model {
    size_t n;
    /* As in kb_em_problem. If `last`, no M step will follow. */
    double (*expect)(const double *theta, bool last, void *user);
    /* True if a constraint held the step back, so that the likelihood may fall. */
    bool (*maximize)(double *theta, void *user);
    /* Without units, and of order 1 between points that have nothing in common. */
    double (*distance)(const double *from, const double *to, void *user);
    void *user;
    double rounding; /* a fall of this much, and 1e-10 of the log-likelihood, is no fault */
    double offset;   /* is added to the log-likelihood wherever it is shown */
} kb_em_model;

enum {
    KB_EM_WORK = 3 + KB_ANDERSON_WORK /* times n doubles; only acceleration touches more than 3 */
};

kb_status kb_em_check_options(const kb_em_options *options, char *message);

kb_status kb_em_iterate(const kb_em_model *model, double *theta, double *work,
                        const kb_em_options *options, kb_em_result *result);

#endif
