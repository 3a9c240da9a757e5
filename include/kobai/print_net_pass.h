/* Printing a pass through a network. See print.h for the options and the statuses. */
#ifndef KOBAI_PRINT_NET_PASS_H
#define KOBAI_PRINT_NET_PASS_H

#include <kobai/net_pass.h>
#include <kobai/print.h>

KB_BEGIN_PUBLIC

/* After kb_net_pass on that node. With NULL for the result, only the layers and their shapes. */
kb_status kb_print_net_pass(FILE *stream, kb_net_node node, const kb_net_pass_result *result,
                            const kb_print_options *options);

KB_END_PUBLIC
#endif
