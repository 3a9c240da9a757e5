/* libFuzzer's entry point. KOBAI_FUZZ names the target. */
#include "fuzz.h"

#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

void broken(const char *what, const char *file, int line)
{
    fprintf(stderr, "%s:%d: broken promise: %s\n", file, line, what);
    abort();
}

bool accepted(kb_status status, char *message)
{
    promise(status == KB_OK || message[0] != '\0');
    message[0] = '\0';
    return status == KB_OK;
}

const char *file_of(fuzz_input input)
{
    static int descriptor;
    static char path[40];
    if (!path[0]) {
        descriptor = memfd_create("input", 0);
        snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    }
    promise(ftruncate(descriptor, (off_t)input.size) == 0);
    promise(pwrite(descriptor, input.text, input.size, 0) == (ssize_t)input.size);
    return path;
}

FILE *nowhere(void)
{
    static FILE *stream;
    if (!stream)
        stream = fopen("/dev/null", "w");
    return stream;
}

kb_print_options print_options_for(fuzz_input input)
{
    kb_print_options options = kb_print_defaults();
    options.format = (kb_format)(input.size % (KB_LATEX + 1));
    return options;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static void (*target)(fuzz_input input);
    const char *wanted = target ? NULL : getenv("KOBAI_FUZZ");
#define CHOOSE(name)                                                                               \
    if (wanted && strcmp(wanted, #name) == 0)                                                      \
        target = fuzz_##name;
    FUZZ_TARGETS(CHOOSE)
    promise(target != NULL);
    char *text = calloc(size + 1, 1);
    memcpy(text, bytes, size);
    target((fuzz_input){text, size});
    free(text);
    return 0;
}
