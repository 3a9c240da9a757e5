#include <kobai/net_text.h>

#define TWO_CONVOLUTIONS(filters)                                                                  \
    "conv " #filters " 3 pad 1, relu, conv " #filters " 3 pad 1, relu, maxpool 2, "

static const kb_preset presets[] = {
    {"two-layer", "affine 100, relu, affine outputs"},
    {"simple-conv", "conv 30 5, relu, maxpool 2, affine 100, relu, affine outputs"},
    {"lenet", "conv 6 5 pad 2, relu, maxpool 2, conv 16 5, relu, maxpool 2, "
              "affine 120, relu, affine 84, relu, affine outputs"},
    {"deep-conv", TWO_CONVOLUTIONS(16) TWO_CONVOLUTIONS(32)
                      TWO_CONVOLUTIONS(64) "affine 50, relu, dropout 0.5, affine outputs"},
    {NULL, NULL},
};

const kb_preset *kb_net_presets(void)
{
    return presets;
}
