#include "net/data.h"

#include <kobai/net_images.h>
#include <kobai/net_text.h>

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

void cli_source_begin(cli_source *source, cli_call *call, const kb_input *input)
{
    source->input = *input;
    source->input.notes = source->notes;
    source->input.note_count = 0;
    for (size_t i = 0; i < input->note_count && i < CLI_MOST_NOTES; i++)
        source->notes[source->input.note_count++] = input->notes[i];
    call->print.input = &source->input;
}

void cli_source_note(cli_source *source, const char *format, ...)
{
    size_t next = source->input.note_count;
    if (next == CLI_MOST_NOTES)
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(source->texts[next], CLI_NOTE_SIZE, format, arguments);
    va_end(arguments);
    source->notes[source->input.note_count++] = source->texts[next];
}

bool cli_add_layers(kb_net *net, const char *layers, const cli_data *data, kb_net_node *output)
{
    kb_error error;
    kb_net_node x = kb_net_input(net, data->shape);
    if (!cli_succeeded(kb_net_parse(x, layers, data->outputs, output, &error), &error))
        return false;
    const kb_layer *last = kb_net_layer_of(*output);
    if (data->task == KB_CLASSIFICATION && last->kind == KB_LAYER_SOFTMAX)
        *output = kb_net_node_at(net, last->operands[0]);
    kb_net_shape shape = kb_net_shape_of(*output);
    if (data->task != KB_RECONSTRUCTION && shape.height * shape.width > 1)
        return cli_fail("the layers end with an image of %zu × %zu × %zu; end them with "
                        "\"affine outputs\"",
                        shape.height, shape.width, shape.channels);
    return true;
}

bool cli_count_outputs(const char *layers, const cli_data *data, size_t *outputs)
{
    kb_net *net = kb_net_new(KB_FLOAT, 1);
    kb_net_node output;
    bool built = cli_add_layers(net, layers, data, &output);
    *outputs = built ? kb_shape_size(kb_net_shape_of(output)) : 0;
    kb_net_free(net);
    return built;
}

/* A random choice, since a table's first rows are often all of one class. */
static bool limit_rows(cli_call *call, uint32_t seed, cli_data *data)
{
    kb_dataset all = data->training, rest;
    size_t rows = all.count;
    kb_error error;
    if (!cli_count_within(call, "rows", 1, all.count, &rows))
        return false;
    if (rows == all.count)
        return true;
    if (!(data->kept_rows = calloc(all.count, sizeof *data->kept_rows)))
        return cli_fail("out of memory");
    if (!cli_succeeded(kb_dataset_split(&all, (double)rows / (double)all.count, false, seed,
                                        data->kept_rows, &rest, &data->training, &error),
                       &error))
        return false;
    cli_source_note(&data->source, "Of the %zu rows for training, %zu were drawn at random.",
                    all.count, data->training.count);
    return true;
}

bool cli_read_data(cli_call *call, const cli_data_request *request, cli_data *data)
{
    static const char *const tasks[] = {"classify", "regress", "autoencode", NULL};
    const char *path = cli_value(call, "data");
    const kb_saved_predictor *saved = request->saved;
    int task = saved ? (int)saved->predictor->task : KB_CLASSIFICATION;
    if (!path)
        return cli_fail("%s needs --data: a folder with MNIST's four IDX files, or a table",
                        call->command->name);
    if (!cli_choice(call, "task", tasks, &task))
        return false;
    if (saved && task != (int)saved->predictor->task)
        return cli_fail("the saved model has --task %s", tasks[saved->predictor->task]);
    data->task = (kb_task)task;
    data->description = saved ? saved->data : kb_data_description_defaults();
    data->description.test_checksum = 0; /* until rows are held out */
    if (saved) {
        data->shape = kb_net_shape_of(saved->predictor->input);
        data->outputs = kb_shape_size(kb_net_shape_of(saved->predictor->output));
    }
    if (kb_is_idx(path))
        return cli_fail("%s is one IDX file; give --data the folder that holds it and its labels",
                        path);
    struct stat file;
    bool is_folder = stat(path, &file) == 0 && S_ISDIR(file.st_mode);
    if (!(is_folder ? cli_read_idx_data(call, request, data)
                    : cli_read_table_data(call, request, saved || cli_value(call, "task"), data)))
        return false;
    kb_error error;
    bool is_image = data->shape.height * data->shape.width > 1;
    if (!saved && (is_image || is_folder) &&
        !cli_succeeded(kb_describe_images(&data->training, data->shape, &data->description, &error),
                       &error))
        return false;
    return limit_rows(call, request->seed, data);
}

void cli_data_release(cli_data *data)
{
    for (size_t k = 0; k < 4; k++)
        kb_idx_free(data->idx[k]);
    for (size_t k = 0; k < 2; k++) {
        kb_sample_free(data->samples[k]);
        free(data->labels[k]);
    }
    free(data->split_rows);
    free(data->kept_rows);
    free(data->class_names);
    free(data->classes);
}
