/* The named parts of a typed answer. A comma, a semicolon or a line end outside brackets ends a
 * part only if a name and = follow, so "values=2,7, v=[1 2]" has two. */
#include "check/judge.h"

#include "formula/lexer.h"
#include "io/slice.h"

#include <strings.h>

char *kb_plain_copy(kb_judge *judge, const char *text)
{
    kb_slice rest = kb_slice_of(text);
    char *copy = kb_judge_alloc(judge, kb_slice_size(rest) + 1, 1), *out = copy;
    while (copy && rest.begin < rest.end) {
        const char *before = rest.begin;
        char c = kb_take_ascii(&rest);
        if (strncmp(before, "≈", strlen("≈")) == 0 || strncmp(before, "≒", strlen("≒")) == 0)
            *out++ = '=';
        else if (c == KB_NOT_ASCII)
            out = mempcpy(out, before, (size_t)(rest.begin - before));
        else
            *out++ = (char)(c == '\t' || c == '\r' ? ' ' : c);
    }
    return copy;
}

char *kb_folded_copy(kb_judge *judge, const char *text)
{
    kb_folded folded = {0};
    char *copy = kb_fold(text, &folded) ? kb_judge_alloc(judge, folded.text.length + 1, 1) : NULL;
    if (copy)
        memcpy(copy, kb_text_string(&folded.text), folded.text.length);
    kb_folded_release(&folded);
    return copy;
}

static char *trimmed(char *text)
{
    text += strspn(text, " \n");
    for (char *end = text + strlen(text); end > text && strchr(" \n,;", end[-1]);)
        *--end = '\0';
    return text;
}

static char *unquoted(char *name)
{
    size_t length = strlen(name);
    if (length < 2 || !strchr("\"'`", *name) || name[length - 1] != *name)
        return name;
    name[length - 1] = '\0';
    return name + 1;
}

/* `equals` is NULL for a part without a name. */
static kb_status add_part(kb_judge *judge, char *begin, char *equals)
{
    if (equals)
        *equals = '\0';
    char *text = trimmed(equals ? equals + 1 : begin);
    const char *name = equals ? unquoted(trimmed(begin)) : "";
    if (!*text)
        return kb_fail(judge->message, KB_BAD_INPUT, "the answer has no value%s%s",
                       *name ? " for " : "", name);
    char *last = text + strlen(text) - 1;
    if (*text == '{' && *last == '}') { /* a set is a list */
        *text = '[';
        *last = ']';
    }
    if (judge->part_count > 2 * KB_CHECK_MAX_UNKNOWNS)
        return kb_fail(judge->message, KB_TOO_LARGE, "the answer has too many parts");
    for (size_t k = 0; k < judge->part_count; k++)
        if (strcmp(judge->parts[k].name, name) == 0)
            return kb_fail(judge->message, KB_BAD_INPUT, "the answer gives %s twice", name);
    const char *folded_name = kb_folded_copy(judge, name);
    judge->parts[judge->part_count++] = (kb_answer_part){name, folded_name, text, false};
    return folded_name ? KB_OK : kb_no_memory(judge->message);
}

kb_status kb_split_answer(kb_judge *judge, const char *answer)
{
    if (strlen(answer) > KB_CHECK_MAX_BYTES)
        return kb_fail(judge->message, KB_TOO_LARGE, "an answer has a limit of %d bytes",
                       KB_CHECK_MAX_BYTES);
    char *begin = kb_plain_copy(judge, answer), *equals = NULL, *last_break = NULL;
    if (!begin)
        return kb_no_memory(judge->message);
    size_t most = 1;
    for (const char *at = begin; *at; at++)
        most += *at == '=';
    KB_JUDGE_ALLOC(judge, judge->parts, most);
    int depth = 0;
    begin = trimmed(begin);
    for (char *at = begin; *at; at++) {
        depth += (*at == '[' || *at == '(') - (*at == ']' || *at == ')');
        if (depth == 0 && strchr(",;\n", *at))
            last_break = at;
        if (depth != 0 || *at != '=')
            continue;
        if (equals && !last_break)
            return kb_fail(judge->message, KB_BAD_INPUT,
                           "set the parts of the answer off by commas, as in x=1, y=2");
        if (last_break) {
            *last_break = '\0';
            KB_TRY(add_part(judge, begin, equals));
            begin = last_break + 1;
        }
        equals = at;
        last_break = NULL;
    }
    if (depth != 0)
        return kb_fail(judge->message, KB_BAD_INPUT, "the brackets of the answer do not match");
    return add_part(judge, begin, equals);
}

static bool is_spelt(const char *word, const char *name, size_t length)
{
    return strncmp(word, name, length) == 0 && !word[length];
}

static const kb_answer_part *take_named(kb_judge *judge, const char *name, size_t length)
{
    for (kb_answer_part *part = judge->parts; part < judge->parts + judge->part_count; part++)
        if (!part->taken &&
            (is_spelt(part->name, name, length) || is_spelt(part->folded_name, name, length))) {
            part->taken = true;
            return part;
        }
    return NULL;
}

const kb_answer_part *kb_take(kb_judge *judge, const char *names)
{
    const kb_answer_part *part = NULL;
    for (; *names && !part; names += strcspn(names, "|") + 1)
        part = take_named(judge, names, strcspn(names, "|"));
    return part;
}

const kb_answer_part *kb_take_optimum(kb_judge *judge, bool maximize)
{
    const kb_answer_part *part = kb_take(judge, maximize ? "max|maximum|" : "min|minimum|");
    return part ? part : kb_take(judge, "f|value|objective|");
}

bool kb_take_word(kb_judge *judge, const char *word)
{
    return judge->part_count == 1 && strcasecmp(judge->parts->text, word) == 0 &&
           kb_take(judge, "|status|");
}

kb_status kb_nothing_else(kb_judge *judge, const char *expected)
{
    for (const kb_answer_part *part = judge->parts; part < judge->parts + judge->part_count; part++)
        if (!part->taken)
            return kb_fail(
                judge->message, KB_BAD_INPUT, "\"%s\" has no place in this answer, which takes %s",
                kb_snippet_of(kb_slice_of(*part->name ? part->name : part->text)).text, expected);
    return KB_OK;
}

const char *const *kb_names_or_numbers(kb_judge *judge, const char *const *names, size_t n)
{
    if (names)
        return names;
    const char **list = kb_judge_alloc(judge, n, sizeof *list);
    char(*letters)[KB_NUMBER_SIZE] = list ? kb_judge_alloc(judge, n, sizeof *letters) : NULL;
    for (size_t j = 0; letters && j < n; j++) {
        kb_format_into(letters[j], sizeof *letters, "x%zu", j + 1);
        list[j] = letters[j];
    }
    return letters ? list : NULL;
}

static bool is_list(const char *text)
{
    return *text == '[' || (*text == '(' && strchr(text, ','));
}

kb_status kb_take_point(kb_judge *judge, const char *const *names, size_t n, const char *lists,
                        kb_box *box)
{
    if (!names)
        return kb_no_memory(judge->message);
    *box = (kb_box){.rows = 1};
    KB_JUDGE_ALLOC(judge, box->centre, n);
    KB_JUDGE_ALLOC(judge, box->radius, n);
    const char *missing = NULL;
    for (size_t j = 0; j < n; j++) {
        const kb_answer_part *part = take_named(judge, names[j], strlen(names[j]));
        if (part && box->count == 0 && is_list(part->text)) /* x=[1 2], with a variable called x */
            return kb_read_reals(judge, part, n, box);
        kb_box entry;
        KB_TRY(kb_read_reals(judge, part, 1, &entry));
        missing = missing || part ? missing : names[j];
        if (part) {
            box->centre[j] = entry.centre[0];
            box->radius[j] = entry.radius[0];
            box->count++;
        }
    }
    if (box->count == 0)
        return kb_read_reals(judge, kb_take(judge, lists), n, box);
    return missing ? kb_fail(judge->message, KB_BAD_INPUT, "the answer lacks %s", missing) : KB_OK;
}
