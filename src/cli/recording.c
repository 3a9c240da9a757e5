#include "recording.h"
#include "command.h"

#include <stdlib.h>

enum {
    MAX_MEGABYTES = 256
};

static bool failed;
static size_t bytes;

/* A solver that was stopped would still print all that it had kept, so the limit ends the command.
 */
static int record(const kb_step *step, void *steps)
{
    for (const kb_value *v = step->values; v < step->values + step->count; v++)
        bytes += sizeof *v + v->rows * v->cols * sizeof(double);
    if (bytes > (size_t)MAX_MEGABYTES << 20)
        exit(cli_refuse("the steps for --steps or --plot fill the limit of %d MB after %zu of "
                        "them; allow fewer iterations or epochs, or take a smaller problem",
                        MAX_MEGABYTES, kb_steps_count(steps)));
    int stop = kb_steps_trace(steps).on_step(step, steps);
    failed |= stop != 0;
    return stop;
}

kb_trace cli_record_into(kb_steps *steps)
{
    return (kb_trace){steps ? record : NULL, steps};
}

bool cli_recording_failed(void)
{
    bool answer = failed;
    failed = false;
    bytes = 0;
    return answer;
}
