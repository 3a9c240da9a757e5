/* The commands of docs/exercises give the answers of answers.txt. */
#include "manual/pages.h"

static json_t *words_of(const char *text, size_t length)
{
    json_t *words = json_array();
    const char *end = text + length;
    for (size_t n; (text += strspn(text, " ")) < end; text += n)
        json_array_append_new(words, json_stringn(text, n = strcspn(text, " \n")));
    return words;
}

static json_t *result_of(const char *command)
{
    kb_text line = {0};
    bool is_program = starts(command, "./");
    kb_text_format(&line, "%s%s%s", command,
                   is_program || strstr(command, "--steps") ? "" : " --steps",
                   is_program ? "" : " --format json");
    outcome run = run_line(line.data);
    ck_assert_msg(is_program || run.json, "%s:\n%.3000s", line.data, run.out);
    kb_free(line.data);
    if (!is_program)
        return json_incref(run.json);
    json_t *lines = json_array();
    for (const char *at = run.out; *at; at = next_line(at))
        json_array_append_new(lines, words_of(at, line_length(at)));
    return lines;
}

/* Appends what the path leads to, entry by entry, as words. A path that fails gives "?". */
static void gather(json_t *part, const char *path, kb_text *found)
{
    const char *end = path + strcspn(path, "."), *rest = end + (*end == '.'), *key;
    bool all = *path == '\0' || *path == '*';
    size_t index;
    json_t *entry;
    if (!all) {
        for (key = path; key < end; key += strcspn(key, ",.") + 1) {
            long number = strtol(key, NULL, 10), size = (long)json_array_size(part);
            gather(json_is_array(part)
                       ? json_array_get(part, (size_t)(number < 0 ? size + number : number))
                       : json_object_getn(part, key, strcspn(key, ",.")),
                   rest, found);
        }
    } else if (json_is_array(part)) {
        json_array_foreach(part, index, entry) gather(entry, rest, found);
    } else if (json_is_object(part)) {
        json_object_foreach(part, key, entry) gather(entry, rest, found);
    } else if (json_is_number(part)) {
        kb_text_format(found, " %.17g", json_number_value(part));
    } else {
        kb_text_format(found, " %s",
                       json_is_string(part)    ? json_string_value(part)
                       : json_is_boolean(part) ? json_is_true(part) ? "true" : "false"
                                               : "?");
    }
}

static bool agrees(const char *found, const char *expected)
{
    if (expected[0] != '[')
        return strcmp(found + (*found == ' '), expected) == 0;
    kb_text literal = {0};
    kb_text_format(&literal, "[%s]", found);
    kb_array *wanted, *got = NULL;
    ck_assert_msg(kb_array_read(expected, NULL, &wanted, NULL) == KB_OK, "%s", expected);
    size_t count = wanted->matrix.rows * wanted->matrix.cols;
    bool same = kb_array_read(literal.data, NULL, &got, NULL) == KB_OK && got->matrix.cols == count;
    for (size_t k = 0; same && k < count; k++)
        same = fabs(got->matrix.data[k] - wanted->matrix.data[k]) <=
               1e-7 * fabs(wanted->matrix.data[k]) + 1e-12;
    kb_array_free(wanted);
    kb_array_free(got);
    kb_free(literal.data);
    return same;
}

TEST(answers_are_compared_entry_by_entry)
{
    ck_assert(agrees(" 0.5 1/3", "[3 2]/6") && agrees(" a b", "a b"));
    ck_assert(!agrees(" 0.5 0.3333", "[1/2 1/3]") && !agrees(" 1", "[1 1]") &&
              !agrees(" ?", "[0]"));
}

/* Returns the lines of `answers` that it checked. `name` is such as "L1 2 ". */
static size_t check_command(const char *command, const char *name, const char *answers,
                            size_t *faults)
{
    json_t *result = result_of(command);
    size_t checked = 0;
    for (const char *at = answers; *at; at = next_line(at)) {
        if (!starts(at, name))
            continue;
        char *path = strndup(at + strlen(name), line_length(at) - strlen(name));
        char *expected = strchr(path, ' ');
        *expected++ = '\0';
        kb_text found = {0};
        gather(result, path, &found);
        if (!agrees(kb_text_string(&found), expected))
            *faults += fprintf(stderr, "%s%s is%s, not %s\n", name, path, kb_text_string(&found),
                               expected) > 0;
        checked++;
        kb_free(found.data);
        free(path);
    }
    ck_assert_msg(checked > 0, "%shas no answer", name);
    json_decref(result);
    return checked;
}

TEST(every_exercise_gives_its_answer)
{
    char *answers = read_text(KOBAI_SOURCE "/tests/manual/answers.txt");
    glob_t pages = find_pages(KOBAI_SOURCE "/docs/exercises/*.md");
    size_t exercises = 0, checked = 0, faults = 0;
    kb_text command = {0};
    for (size_t i = 0; i < pages.gl_pathc; i++) {
        char *page = read_text(pages.gl_pathv[i]);
        for (const char *title = page; (title = strstr(title, "\n## ")); exercises++) {
            title += strlen("\n## ");
            const char *end = strstr(title, "\n## "), *at = title;
            for (int k = 1; (at = next_command(page, at, &command)) && (!end || at < end); k++) {
                char name[KB_NUMBER_SIZE];
                kb_format_into(name, sizeof name, "%.*s %d ", (int)strcspn(title, "."), title, k);
                checked += check_command(command.data, name, answers, &faults);
            }
        }
        free(page);
    }
    for (const char *at = answers; *at; at = next_line(at))
        checked -= *at != '#';
    ck_assert_msg(checked == 0, "an answer belongs to no command");
    ck_assert_uint_eq(exercises, 60);
    ck_assert_uint_eq(faults, 0);
    kb_free(command.data);
    globfree(&pages);
    free(answers);
}
