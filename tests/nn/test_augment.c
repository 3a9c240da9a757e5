/* A layer of one's own at the bottom of the network sees the samples as training gives them. */
#include "nn/trained.h"

enum {
    HEIGHT = 7,
    WIDTH = 9,
    SIZE = HEIGHT * WIDTH * 2,
    DRAWS = 400,
};

typedef struct witness {
    double seen[DRAWS][SIZE];
    size_t count;
} witness;

static void pass_on(const double *x, const double *w, double *y, void *user)
{
    (void)w, (void)user;
    memcpy(y, x, SIZE * sizeof *x);
}

/* Only training goes backward. */
static void take_note(const double *x, const double *w, const double *y, const double *dy,
                      double *dx, double *dw, void *user)
{
    (void)w, (void)y, (void)dy, (void)dx, (void)dw;
    witness *notes = user;
    ck_assert(notes->count < DRAWS);
    memcpy(notes->seen[notes->count++], x, SIZE * sizeof *x);
}

/* Each pixel of the image holds its own place, from the centre: (row, column). */
static const witness *observe(kb_augmentation augmentation)
{
    static witness notes;
    static const size_t same_row[DRAWS];
    double image[HEIGHT][WIDTH][2], target = 0;
    for (int r = 0; r < HEIGHT; r++)
        for (int c = 0; c < WIDTH; c++) {
            image[r][c][0] = r - 3;
            image[r][c][1] = c - 4;
        }
    notes.count = 0;
    kb_own_layer layer = {"witness", kb_image_shape(HEIGHT, WIDTH, 2), 1, pass_on, take_note,
                          &notes};
    kb_net_node x = kb_net_own(kb_net_input(kb_net_new(KB_DOUBLE, 1), layer.shape), &layer);
    kb_predictor *predictor = predictor_of(kb_net_affine(x, 1), KB_REGRESSION);
    kb_train_options options = epochs_at(1, 1e-6);
    options.scaling = KB_NO_SCALING;
    options.augmentation = augmentation;
    train(predictor,
          (kb_dataset){DRAWS, kb_double_samples(image[0][0]), kb_double_samples(&target), same_row},
          options);
    ck_assert_uint_eq(notes.count, DRAWS);
    discard(predictor);
    return &notes;
}

static const double *pixel(const double *image, int down, int right)
{
    return image + ((3 + down) * WIDTH + 4 + right) * 2;
}

TEST(every_shift_and_flip_occurs_and_edges_repeat)
{
    const witness *notes = observe((kb_augmentation){.shift = 1, .flip = true});
    size_t counts[3][3][2] = {0};
    for (size_t i = 0; i < DRAWS; i++) {
        const double *image = notes->seen[i], *centre = pixel(image, 0, 0);
        double direction = pixel(image, 0, 1)[1] - centre[1];
        ck_assert(fabs(centre[0]) <= 1 && fabs(centre[1]) <= 1 && fabs(direction) == 1);
        counts[(int)centre[0] + 1][(int)centre[1] + 1][direction < 0]++;
        for (int r = -3; r <= 3; r++)
            for (int c = -4; c <= 4; c++) {
                expect_answer(pixel(image, r, c)[0], fmax(-3, fmin(3, centre[0] + r)));
                expect_answer(pixel(image, r, c)[1], fmax(-4, fmin(4, centre[1] + direction * c)));
            }
    }
    for (size_t k = 0; k < 18; k++)
        ck_assert_uint_ge(counts[k / 6][k / 2 % 3][k % 2], 5);
}

/* Bilinear interpolation is exact for an image that is linear. */
TEST(rotations_are_rigid_and_within_their_limit)
{
    const witness *notes = observe((kb_augmentation){.rotation = 30});
    double least = 0, most = 0;
    for (size_t i = 0; i < DRAWS; i++) {
        const double *image = notes->seen[i];
        double angle = atan2(pixel(image, 0, 1)[0], pixel(image, 0, 1)[1]);
        for (int r = -3; r <= 3; r++)
            for (int c = -4; c <= 4; c++) {
                expect_answer(pixel(image, r, c)[0],
                              fmax(-3, fmin(3, r * cos(angle) + c * sin(angle))));
                expect_answer(pixel(image, r, c)[1],
                              fmax(-4, fmin(4, c * cos(angle) - r * sin(angle))));
            }
        least = fmin(least, angle * 180 / M_PI);
        most = fmax(most, angle * 180 / M_PI);
    }
    expect_within(least, -29, 0, 1);
    expect_within(most, 29, 0, 1);
}

TEST(noise_and_masking_have_their_sizes)
{
    const witness *notes = observe((kb_augmentation){.noise = 0.5, .masking = 0.25});
    double masked = 0, squares = 0;
    for (size_t i = 0; i < DRAWS; i++)
        for (int r = -3; r <= 3; r++)
            for (int c = -4; c <= 4; c++) {
                double value = pixel(notes->seen[i], r, c)[0];
                masked += value == 0;
                squares += value == 0 ? 0 : pow(value - r, 2);
            }
    double count = DRAWS * HEIGHT * WIDTH;
    expect_within(masked / count, 0.25, 0, 0.012);
    expect_within(sqrt(squares / (count - masked)), 0.5, 0, 0.012);
}
