/* The sizes of a problem in stages, however it was given. */
#ifndef KB_OPTIM_DP_STAGES_H
#define KB_OPTIM_DP_STAGES_H

#include <kobai/dp.h>

static inline size_t kb_stage_states(const kb_stages *p, size_t stage)
{
    return p->gain ? p->states[stage] : stage ? p->tables[stage - 1].cols : p->tables[0].rows;
}

#endif
