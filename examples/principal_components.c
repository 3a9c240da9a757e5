/* The fewest standardised components that hold 90% of a table's variance, and a row's scores. */
#include <kobai/print_pca.h>
#include <kobai/sample.h>

int main(void)
{
    kb_sample *grains;
    kb_pca *pca;
    kb_error error;
    kb_pca_options options = kb_pca_defaults();
    options.standardize = true;
    options.share = 0.9;
    if (kb_sample_read("examples/data/grains.csv", NULL, &grains, &error) != KB_OK ||
        kb_pca_new(grains->X, &options, &pca, &error) != KB_OK)
        return puts(error.message), 1;
    double grain[] = {6.5, 3.2, 2.8, 41}, scores[4];
    kb_pca_scores(pca, kb_view(grain, 1, 4), kb_matrix_of(scores, 1, pca->count), NULL);
    kb_print_vector(stdout, pca->shares, pca->count, NULL);
    kb_print_vector(stdout, scores, pca->count, NULL);
    kb_pca_free(pca);
    kb_sample_free(grains);
}
