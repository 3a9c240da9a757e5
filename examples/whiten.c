/* Four points, whitened by ZCA and taken back. */
#include <kobai/print_pca.h>

int main(void)
{
    double X[] = {11, 12, 12, 11, 8, 9, 9, 8}, Z[8];
    kb_whitening *whitening;
    kb_error error;
    if (kb_whitening_new(kb_view(X, 4, 2), NULL, &whitening, &error) != KB_OK)
        return puts(error.message), 1;
    kb_whiten(whitening, kb_view(X, 4, 2), kb_matrix_of(Z, 4, 2), NULL);
    kb_unwhiten(whitening, kb_view(Z, 4, 2), kb_matrix_of(X, 4, 2), NULL);
    kb_print_matrix(stdout, kb_view(Z, 4, 2), NULL);
    kb_print_matrix(stdout, kb_view(X, 4, 2), NULL);
    kb_whitening_free(whitening);
}
