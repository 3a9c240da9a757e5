/* The widest margin between two pairs of points. */
#include <kobai/print_svm.h>

#include <math.h>

int main(void)
{
    double points[] = {3, 3, 5, 2, 1, 1, 0, 1};
    kb_svm_problem problem = {kb_view(points, 4, 2), (size_t[]){1, 1, 0, 0}, 2, NULL};
    kb_svm_options options = kb_svm_defaults();
    options.C = INFINITY;
    kb_svm_result result;
    kb_status status = kb_svm(&problem, &options, &result);
    kb_print_svm(stdout, &problem, &options, &result, NULL, NULL, NULL);
    kb_svm_result_free(&result);
    return status != KB_OK;
}
