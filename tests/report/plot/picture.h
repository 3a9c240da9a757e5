/* Reading a plot as a person does: by its ticks. */
#ifndef KB_TESTS_PICTURE_H
#define KB_TESTS_PICTURE_H

#include "support/test.h"

typedef struct point {
    double x, y;
} point;

/* The points of all the elements of a class in one panel, in the units of its axes. A marker gives
 * its centre, and a rectangle two opposite corners. They last until the test ends. */
typedef struct marks {
    size_t count;
    point *at;
    point pixel; /* the size of one, on linear axes */
} marks;

/* The text of an SVG file, which must be well-formed and free of NaN. It lasts likewise. */
const char *read_picture(const char *path);
/* Runs the command with and without --plot, which must print the same, and reads the plot. */
#define plot_kobai(...) plot_command((const char *const[]){KOBAI_COMMAND, __VA_ARGS__, NULL})
const char *plot_command(const char *const *arguments);
/* The same for a function of the library, such as kb_plot_curves, with default options. */
#define plot_with(function, ...) close_picture((function)(open_picture(), __VA_ARGS__, NULL, NULL))
FILE *open_picture(void);
const char *close_picture(kb_status status);

/* In a panel without axes the units are pixels. */
marks marks_in(const char *svg, int panel, const char *class);
/* The texts of a class in the whole picture, each followed by |. */
const char *texts_in(const char *svg, const char *class);

/* That the marks begin with these points, to a fifth of a pixel. */
#define expect_points(s, ...)                                                                      \
    expect_points_at(s, (const point[]){__VA_ARGS__},                                              \
                     sizeof((const point[]){__VA_ARGS__}) / sizeof(point), __LINE__)
void expect_points_at(marks s, const point *points, size_t count, int line);

/* Of a polygon. */
double area_of(marks s);

#endif
