#include "core/fail.h"
#include "core/text.h"

const char *kb_status_name(kb_status status)
{
    switch (status) {
    case KB_OK: return "ok";
    case KB_ITERATION_LIMIT: return "iteration_limit";
    case KB_TIME_LIMIT: return "time_limit";
    case KB_CYCLING: return "cycling";
    case KB_INFEASIBLE: return "infeasible";
    case KB_STALLED: return "stalled";
    case KB_SADDLE: return "saddle";
    case KB_DIVERGED: return "diverged";
    case KB_UNBOUNDED: return "unbounded";
    case KB_SINGULAR: return "singular";
    case KB_DEFECTIVE: return "defective";
    case KB_NOT_CONVEX: return "not_convex";
    case KB_INACCURATE: return "inaccurate";
    case KB_STOPPED: return "stopped";
    case KB_WRONG: return "wrong";
    case KB_BAD_INPUT: return "bad_input";
    case KB_TOO_LARGE: return "too_large";
    case KB_NO_MEMORY: return "no_memory";
    case KB_IO_ERROR: return "io_error";
    }
    return "unknown";
}

bool kb_status_has_result(kb_status status)
{
    return status < KB_BAD_INPUT;
}

const char *kb_version(void)
{
    return KB_VERSION;
}

void kb_set_message(char *message, const char *format, ...)
{
    if (!message)
        return;
    va_list arguments;
    va_start(arguments, format);
    size_t length = kb_vformat(message, KB_MESSAGE_SIZE, format, arguments);
    va_end(arguments);
    if (length < KB_MESSAGE_SIZE)
        return;
    /* Cut short: end with an ellipsis, at the start of a character. */
    size_t end = KB_MESSAGE_SIZE - sizeof "...";
    while (end > 0 && kb_utf8_continues(message[end]))
        end--;
    kb_format_into(message + end, sizeof "...", "...");
}
