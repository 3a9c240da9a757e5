#include "recording.h"

static bool failed;

static int record(const kb_step *step, void *steps)
{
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
    return answer;
}
