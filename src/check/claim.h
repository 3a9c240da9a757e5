/* What an answer claims of a spectrum. Each typed value, vector or pair is matched with an
 * eigenvalue that it fits, and none of those is used more often than it occurs. */
#ifndef KB_CHECK_CLAIM_H
#define KB_CHECK_CLAIM_H

#include "check/spectrum.h"

typedef struct kb_claim {
    kb_box values, vectors; /* either may be empty */
    bool by_columns;
    bool complete; /* it must have them all, as must any claim of more than one */
} kb_claim;

kb_status kb_judge_claim(kb_judge *judge, kb_spectrum *s, kb_claim c);

/* A list without a name is the eigenvalues or, in brackets, a vector. This begins the second
 * reading, if the first was wrong. */
bool kb_read_otherwise(kb_judge *judge, kb_verdict *first);
/* Ends the second reading. The verdict says which one is right, or why neither is. */
void kb_tell_both_readings(kb_judge *judge, kb_verdict *first, const char *second);

#endif
