/* How each kind of layer is spelt. The parser and the writer both follow this. */
#ifndef KB_NN_TEXT_SPELLING_H
#define KB_NN_TEXT_SPELLING_H

#include <kobai/net_text.h>

/* What may follow a layer's word. Its letters stand for fields of kb_layer. */
typedef enum kb_layer_argument {
    KB_ARGUMENT_UNITS = 'u',
    KB_ARGUMENT_SIDE = 's',
    KB_ARGUMENT_FIRST = 'f',
    KB_ARGUMENT_SHAPE = 'h',
    KB_ARGUMENT_NUMBER = 'n',
    KB_ARGUMENT_USUAL_NUMBER = 'N', /* may be left out */
    KB_ARGUMENT_OPERAND = 't',
    KB_ARGUMENT_OWN = 'o',
} kb_layer_argument;

enum {
    KB_TAKES_WINDOW = 1,  /* "stride" and "pad" */
    KB_TAKES_BIAS = 2,    /* "nobias" */
    KB_TAKES_SHARING = 4, /* "like" and "tied" */
    KB_STRIDES_BY_SIDE = 8,
};

typedef struct kb_spelling {
    const char *word, *arguments;
    const char *needs, *example; /* for messages */
    unsigned flags;
    double usual_number;
} kb_spelling;

/* NULL past the last kind. */
const kb_spelling *kb_spelling_of(kb_layer_kind kind);

/* The stride of a layer whose text gives none. */
static inline size_t kb_usual_stride(const kb_layer *layer)
{
    return kb_spelling_of(layer->kind)->flags & KB_STRIDES_BY_SIDE ? layer->size : 1;
}

#define KB_LAYER_BLANKS " \t\r="
#define KB_LAYER_ENDS ",;\n"

#endif
