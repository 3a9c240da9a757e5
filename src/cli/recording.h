/* Keeping a solver's steps, and noticing when they do not fit. */
#ifndef KB_CLI_RECORDING_H
#define KB_CLI_RECORDING_H

#include <kobai/trace.h>

/* As kb_steps_trace, but it refuses and exits once the steps fill their limit. */
kb_trace cli_record_into(kb_steps *steps);

/* Whether a solver was stopped for lack of memory since this was last asked. */
bool cli_recording_failed(void);

#endif
