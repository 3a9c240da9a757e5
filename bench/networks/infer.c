/* The row `infer`: the logits of Fashion-MNIST's test images, a batch at a time. PyTorch loads our
 * model file of a briefly trained network, and the logits must agree to 1e-4. */
#include "presets.h"

#include <math.h>
#include <stdlib.h>

enum {
    TRAINING_STEPS = 30,
    LARGE_BATCH = 500,
};

typedef struct examination {
    kb_net_node logits;
    const float *pixels;
    size_t images, pixel_count, batch_size, next;
    double answer[LARGE_BATCH * CLASSES], first_answer[LARGE_BATCH * CLASSES];
    bench_python_peer *reference;
} examination;

static void predict(const examination *e, size_t first, double *logits)
{
    kb_batch batch = {e->batch_size, NULL, {kb_float_samples(e->pixels + first * e->pixel_count)}};
    kb_error error;
    require_ok(kb_net_predict(e->logits, &batch, logits, &error), &error);
}

static void run_ours(void *state)
{
    examination *e = state;
    predict(e, e->next, e->answer);
    e->next = (e->next + e->batch_size) % e->images;
}

static bool agrees_with_ours(const double *logits, size_t count, void *state)
{
    const examination *e = state;
    bool agrees = count == e->batch_size * CLASSES;
    for (size_t i = 0; agrees && i < count; i++)
        agrees = fabs(logits[i] - e->first_answer[i]) <= 1e-4;
    return agrees;
}

/* A new input makes the peer begin again with the first batch. */
static void rewind_peer(const examination *e)
{
    bench_python_array(e->reference->python, "batch", &(double){(double)e->batch_size}, 0, NULL);
}

static bool ours_is_correct(void *state)
{
    examination *e = state;
    rewind_peer(e);
    bool agrees = agrees_with_ours(e->answer, e->batch_size * CLASSES, e) && ask_peer(e->reference);
    rewind_peer(e);
    return agrees;
}

static void race(bench *b, bench_python *python, const char *name, const char *preset,
                 const fashion *data, examination *e)
{
    student s = student_new(preset, data);
    for (int step = 0; step < TRAINING_STEPS; step++)
        student_step(&s);
    student_share(&s, preset, python);
    bench_python_peer peers[] = {{python, "eager", agrees_with_ours, e},
                                 {python, "frozen", agrees_with_ours, e}};
    e->logits = s.logits;
    e->next = 0;
    e->reference = peers;
    predict(e, 0, e->first_answer);
    bench_entrant entrants[] = {{"kobai", run_ours, ours_is_correct, e},
                                bench_python_entrant("PyTorch", &peers[0]),
                                bench_python_entrant("PyTorch, traced and frozen", &peers[1])};
    bench_case(b, name, entrants, 3);
    e->reference = NULL;
    student_release(&s);
}

static float *read_pixels(const char *path, examination *e)
{
    kb_idx *images;
    kb_error error;
    require_ok(kb_idx_read(path, &images, &error), &error);
    e->images = images->shape[0];
    e->pixel_count = images->item_size;
    float *pixels = malloc(e->images * e->pixel_count * sizeof *pixels);
    if (!pixels)
        abort();
    for (size_t i = 0; i < e->images * e->pixel_count; i++)
        pixels[i] = (float)images->bytes[i] / 255;
    kb_idx_free(images);
    return pixels;
}

int main(int argc, char **argv)
{
    static const char *const presets[] = {"two-layer", "simple-conv", "lenet", "deep-conv"};
    static examination e;
    bench *b = bench_begin("infer", 3, argc, argv);
    bench_python *python = bench_python_start("infer", "networks.py");
    fashion data;
    fashion_read(&data, bench_random(b));
    float *pixels = read_pixels(data.paths.test_images, &e);
    e.pixels = pixels;
    bench_python_text(python, "images", data.paths.test_images);
    bench_python_seconds(&(bench_python_peer){.python = python, .solver = "inference_mode"}, 1);
    for (size_t i = 0; i < 2 * sizeof presets / sizeof *presets; i++) {
        char name[64];
        e.batch_size = i % 2 ? LARGE_BATCH : 1;
        snprintf(name, sizeof name, "%s, batch %zu", presets[i / 2], e.batch_size);
        if (bench_wants(b, name))
            race(b, python, name, presets[i / 2], &data, &e);
    }
    free(pixels);
    fashion_release(&data);
    bench_python_stop(python);
    return bench_end(b);
}
