#include "nn/text/spelling.h"

#include "core/fail.h"
#include "core/memory.h"
#include "core/text.h"

#include <string.h>

enum {
    LONGEST_OWN_NAME = 100
};

__attribute__((format(printf, 2, 3))) static void append(kb_layer_text *out, const char *format,
                                                         ...)
{
    size_t length = strlen(out->text);
    va_list arguments;
    va_start(arguments, format);
    kb_vformat(out->text + length, sizeof out->text - length, format, arguments);
    va_end(arguments);
}

static void append_argument(kb_layer_text *out, kb_layer_argument argument, const kb_layer *layer)
{
    char number[KB_NUMBER_SIZE];
    switch (argument) {
    case KB_ARGUMENT_UNITS: append(out, " %zu", layer->units); break;
    case KB_ARGUMENT_SIDE: append(out, " %zu", layer->size); break;
    case KB_ARGUMENT_FIRST: append(out, " %zu", layer->first); break;
    case KB_ARGUMENT_OPERAND: append(out, " %zu", layer->operands[1]); break;
    case KB_ARGUMENT_OWN: append(out, " %.*s", LONGEST_OWN_NAME, layer->own->name); break;
    case KB_ARGUMENT_SHAPE:
        if (layer->shape.height * layer->shape.width > 1)
            append(out, " %zu %zu", layer->shape.height, layer->shape.width);
        append(out, " %zu", layer->shape.channels);
        break;
    case KB_ARGUMENT_NUMBER:
    case KB_ARGUMENT_USUAL_NUMBER:
        kb_format_exact(number, layer->number);
        append(out, " %s", number);
    }
}

kb_layer_text kb_net_layer_text(kb_net_node node)
{
    kb_layer_text out = {""};
    const kb_layer *layer = kb_net_layer_of(node);
    if (!layer)
        return out;
    const kb_spelling *spelling = kb_spelling_of(layer->kind);
    append(&out, "%s", spelling->word);
    for (const char *argument = spelling->arguments; *argument; argument++)
        append_argument(&out, (kb_layer_argument)*argument, layer);
    if (spelling->flags & KB_TAKES_WINDOW && layer->stride != kb_usual_stride(layer))
        append(&out, " stride %zu", layer->stride);
    if (spelling->flags & KB_TAKES_WINDOW && layer->pad)
        append(&out, " pad %zu", layer->pad);
    if (spelling->flags & KB_TAKES_BIAS && layer->no_bias)
        append(&out, " nobias");
    if (spelling->flags & KB_TAKES_SHARING && layer->sharing != KB_OWN_WEIGHTS)
        append(&out, " %s %zu", layer->sharing == KB_SAME_WEIGHTS ? "like" : "tied", layer->source);
    if (kb_layer_operand_count(layer->kind) && layer->operands[0] + 1 != node.index)
        append(&out, " of %zu", layer->operands[0]);
    return out;
}

static bool can_be_written(const kb_layer *layer)
{
    if (layer->kind != KB_LAYER_OWN)
        return true;
    const char *name = layer->own->name;
    return name && *name && strlen(name) <= LONGEST_OWN_NAME &&
           !strpbrk(name, KB_LAYER_BLANKS KB_LAYER_ENDS ":");
}

kb_status kb_net_to_text(kb_net_node last, char **text, kb_error *error)
{
    kb_net *net = last.net;
    *text = NULL;
    KB_TRY(kb_net_status(net, error));
    if (!kb_net_layer_of(last))
        return kb_fail(KB_MESSAGE_OF(error), KB_BAD_INPUT, "the network has no such node");
    size_t count = last.index + 1;
    for (size_t i = 0; i < count; i++)
        if (!can_be_written(kb_net_layer_of(kb_net_node_at(net, i))))
            return kb_fail(KB_MESSAGE_OF(error), KB_BAD_INPUT,
                           "layer %zu needs a name that is one word of at most %d bytes", i,
                           LONGEST_OWN_NAME);
    kb_text all = {0};
    for (size_t i = 0; i < count; i++)
        kb_text_format(&all, "%s%s", i ? ", " : "", kb_net_layer_text(kb_net_node_at(net, i)).text);
    if (all.failed) {
        kb_free(all.data);
        return kb_no_memory(KB_MESSAGE_OF(error));
    }
    *text = all.data;
    return KB_OK;
}

void kb_net_text_free(char *text)
{
    kb_free(text);
}
