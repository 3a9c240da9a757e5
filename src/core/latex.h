/* Putting any text into LaTeX so that it stays text. */
#ifndef KB_CORE_LATEX_H
#define KB_CORE_LATEX_H

#include "core/text.h"

/* For running text. Greek letters and mathematical signs become commands that pdflatex knows. */
void kb_latex_text(kb_text *out, const char *text);

/* The same, with words such as x1 and 18/5 set as the mathematics around them is. */
void kb_latex_prose(kb_text *out, const char *text);

/* A variable's name, for math mode: x, b_{1} for b1, \alpha, \text{flow rate}. */
void kb_latex_name(kb_text *out, const char *name);

/* A number as printf's %g wrote it, for math mode: 1.5 \times 10^{-7} for 1.5e-07. */
void kb_latex_number(kb_text *out, const char *number);

/* A fraction such as -18/5, for math mode: -\frac{18}{5}. */
void kb_latex_fraction(kb_text *out, const char *fraction);

#endif
