#include "manual/pages.h"

glob_t find_pages(const char *pattern)
{
    glob_t pages;
    ck_assert_int_eq(glob(pattern, GLOB_BRACE, NULL, &pages), 0);
    return pages;
}

char *read_text(const char *path)
{
    char *text = NULL;
    size_t size;
    FILE *file = fopen(path, "r");
    ck_assert_msg(file && getdelim(&text, &size, '\0', file) > 0 && fclose(file) == 0, "%s", path);
    return text;
}

size_t line_length(const char *text)
{
    return strcspn(text, "\n");
}

const char *next_line(const char *text)
{
    text += line_length(text);
    return text + (*text == '\n');
}

bool starts(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

bool in_block(const char *page, const char *at, const char *language)
{
    const char *fence = NULL;
    for (const char *line = page; line < at; line = next_line(line))
        if (starts(line, "```"))
            fence = fence ? NULL : line;
    return fence && starts(fence + 3, language);
}

const char *next_command(const char *page, const char *at, kb_text *line)
{
    while (*at && !(starts(at, "$ ") && in_block(page, at, "console")))
        at = next_line(at);
    if (!*at)
        return NULL;
    line->length = 0;
    kb_text_bytes(line, at + 2, line_length(at + 2));
    for (at = next_line(at); line->data[line->length - 1] == '\\'; at = next_line(at))
        kb_text_format(line, "\n%.*s", (int)line_length(at), at);
    return at;
}

outcome run_line(const char *line)
{
    bool is_example = starts(line, "./");
    kb_text script = {0};
    kb_text_format(&script,
                   "cd '%s' && ln -sfn '%s/examples' . && command='%s' && "
                   "kobai() { \"$command\" \"$@\"; } && built=${command%%/src/cli/*}/examples && "
                   "PATH=$built:$built/networks:$PATH && { %s\n} 2>&1",
                   scratch_path("."), KOBAI_SOURCE, KOBAI_COMMAND, is_example ? line + 2 : line);
    outcome run = run_program(NULL, (const char *const[]){"sh", "-c", script.data, NULL});
    kb_free(script.data);
    return run;
}
