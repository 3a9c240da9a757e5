/* Gathers the registered tests into Check's suites, and gives each test its files.
 * No OpenMP or BLAS may run here: a forked test would hang in its first parallel region. */
#include "support/test.h"

#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MAX_TESTS = 4096,
    MAX_PATHS = 4096,
    TIMEOUT_SECONDS = 120,
    EXIT_SKIPPED = 77 /* as Meson reads it */
};

typedef struct registration {
    const TTest *test;
    int repeats;
    bool needs_data;
} registration;

static registration registered[MAX_TESTS];
static size_t registered_count;
static char scratch_root[] = "/tmp/kobai-tests-XXXXXX";

void register_test(const TTest *test, int repeats, bool needs_data)
{
    if (registered_count == MAX_TESTS)
        abort();
    registered[registered_count++] = (registration){test, repeats, needs_data};
}

/* Kept reachable, so that the leak checker passes over them. */
static const char *lasting_path(const char *folder, const char *name)
{
    static char *volatile paths[MAX_PATHS];
    static size_t count;
    char *path;
    ck_assert(count < MAX_PATHS && asprintf(&path, "%s/%s", folder, name) > 0);
    return paths[count++] = path;
}

const char *data_path(const char *relative)
{
    return lasting_path(getenv("KOBAI_DATA"), relative);
}

const char *scratch_path(const char *name)
{
    static char folder[sizeof scratch_root + sizeof "/XXXXXX"];
    if (!folder[0]) {
        snprintf(folder, sizeof folder, "%s/XXXXXX", scratch_root);
        ck_assert(mkdtemp(folder));
    }
    return lasting_path(folder, name);
}

const char *scratch_bytes(const char *name, const void *bytes, size_t count)
{
    const char *path = scratch_path(name);
    FILE *file = fopen(path, "wb");
    ck_assert(file && fwrite(bytes, 1, count, file) == count && fclose(file) == 0);
    return path;
}

const char *scratch_file(const char *name, const char *content)
{
    return scratch_bytes(name, content, strlen(content));
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *walk)
{
    (void)info, (void)kind, (void)walk;
    return remove(path);
}

/* tests/linalg/test_eigen.c is the case test_eigen of the suite linalg. */
static TCase *add_case(SRunner *runner, const char *file)
{
    static char names[MAX_TESTS][2][64];
    static size_t count;
    char *suite_name = names[count][0], *case_name = names[count++][1];
    sscanf(strstr(file, "tests/"), "tests/%63[^/]", suite_name);
    sscanf(strrchr(file, '/'), "/%63[^.]", case_name);
    Suite *suite = suite_create(suite_name);
    TCase *test_case = tcase_create(case_name);
    tcase_set_timeout(test_case, TIMEOUT_SECONDS);
    suite_add_tcase(suite, test_case);
    srunner_add_suite(runner, suite);
    return test_case;
}

static int add_tests(SRunner *runner)
{
    int skipped = 0;
    const char *file = "";
    TCase *test_case = NULL;
    for (const registration *r = registered; r < registered + registered_count; r++) {
        if (r->needs_data && !getenv("KOBAI_DATA")) {
            skipped += r->repeats;
            continue;
        }
        if (strcmp(file, r->test->file) != 0)
            test_case = add_case(runner, file = r->test->file);
        tcase_add_loop_test(test_case, r->test, 0, r->repeats);
    }
    return skipped;
}

/* The command is linked in too, so the linker's --wrap starts the program here. */
int run_tests(void) __asm__("__wrap_main");

int run_tests(void)
{
    const char *level = getenv("KOBAI_SIMD");
    if (level && strcmp(level, kb_simd_name()) != 0) {
        printf("This CPU has no %s.\n", level);
        return EXIT_SKIPPED;
    }
    if (!mkdtemp(scratch_root)) {
        perror(scratch_root);
        return EXIT_FAILURE;
    }
    SRunner *runner = srunner_create(NULL);
    int skipped = add_tests(runner);
    srunner_run_all(runner, CK_SILENT);
    srunner_print(runner, CK_ENV);
    if (skipped)
        printf("%d skipped: they need the reference data that KOBAI_DATA names\n", skipped);
    bool passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    nftw(scratch_root, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
