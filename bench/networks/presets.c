#include "presets.h"

#include <kobai/net_file.h>
#include <kobai/net_text.h>

#include <stdlib.h>
#include <unistd.h>

void require_ok(kb_status status, const kb_error *error)
{
    if (status == KB_OK)
        return;
    fprintf(stderr, "%s\n", error->message);
    exit(EXIT_FAILURE);
}

bool ask_peer(bench_python_peer *peer)
{
    bench_python_seconds(peer, 1);
    return bench_python_entrant("", peer).correct(peer);
}

void fashion_read(fashion *data, kb_random *random)
{
    kb_error error;
    require_ok(kb_idx_find("/usr/share/datasets/fashion-mnist", &data->paths, &error), &error);
    require_ok(kb_idx_read(data->paths.train_images, &data->images, &error), &error);
    require_ok(kb_idx_read(data->paths.train_labels, &data->labels, &error), &error);
    data->seed = (uint32_t)kb_random_below(random, UINT32_MAX);
    data->order = calloc(data->images->shape[0], sizeof *data->order);
    if (!data->order)
        abort();
    for (size_t i = 0; i < data->images->shape[0]; i++) {
        size_t j = kb_random_below(random, i + 1);
        data->order[i] = data->order[j];
        data->order[j] = i;
    }
}

void fashion_release(fashion *data)
{
    kb_idx_free(data->images);
    kb_idx_free(data->labels);
    free(data->order);
}

student student_new(const char *preset, const fashion *data)
{
    student s = {.data = data, .file = "/tmp/kobai-bench-XXXXXX"};
    kb_error error;
    kb_net *net = kb_net_new(KB_FLOAT, data->seed);
    kb_net_node x = kb_net_input(net, kb_image_shape(28, 28, 1));
    require_ok(kb_net_parse(x, preset, CLASSES, &s.logits, &error), &error);
    kb_net_node loss = kb_net_cross_entropy(s.logits, kb_net_input(net, kb_flat_shape(1)));
    require_ok(kb_learner_new(loss, KB_RULE_ADAM, &s.learner, &error), &error);
    return s;
}

double student_step(student *s)
{
    const fashion *data = s->data;
    kb_batch batch = {
        BATCH_SIZE,
        data->order + s->next_row,
        {kb_byte_samples(data->images->bytes, 1.0 / 255), kb_byte_samples(data->labels->bytes, 1)}};
    s->next_row = (s->next_row + BATCH_SIZE) % data->images->shape[0];
    kb_update_options options = kb_update_defaults();
    options.rate = 0.001;
    double loss;
    kb_error error;
    require_ok(kb_learner_step(s->learner, &batch, &options, &loss, &error), &error);
    return loss;
}

void student_share(student *s, const char *preset, bench_python *python)
{
    kb_error error;
    if (close(mkstemp(s->file)) != 0)
        abort();
    require_ok(kb_net_save(s->logits, s->file, NULL, &error), &error);
    bench_python_text(python, "preset", preset);
    bench_python_text(python, "model", s->file);
}

void student_release(student *s)
{
    unlink(s->file);
    kb_learner_free(s->learner);
    kb_net_free(s->logits.net);
}
