/* Judges three answers to 2x + y = 4, x + 3y = 5. */
#include <kobai/check.h>

#include <stdio.h>

int main(void)
{
    const double A[] = {2, 1, 1, 3}, b[] = {4, 5};
    const char *answers[] = {"x=7/5, y=1.2", "[1.40 1.21]", "[1 1]"};
    for (int k = 0; k < 3; k++) {
        kb_verdict verdict;
        kb_check_solve(kb_view(A, 2, 2), b, answers[k], &verdict);
        printf("%-13s %s %s\n", answers[k], kb_status_name(verdict.status), verdict.message);
    }
}
