/* One set of points and two lines: with errors in y alone, and with equal errors in x and y. */
#include <kobai/print_likelihood.h>

int main(void)
{
    double points[] = {0, 0, 1, 2, 2, 1, 3, 3};
    kb_line_options options = kb_line_defaults();
    for (int input = 0; input < 2; input++) {
        kb_line_result line;
        options.errors = input ? KB_INPUT_ERRORS : KB_OUTPUT_ERRORS;
        if (kb_line_fit(kb_view(points, 4, 2), &options, &line) != KB_OK)
            return 1;
        printf("slope %g ± %.2g\n", line.slopes[0], line.slope_errors[0]);
        kb_line_result_free(&line);
    }
    return 0;
}
