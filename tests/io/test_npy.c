#include "support/test.h"

#include <unistd.h>
#include <zlib.h>

/* What numpy.save of NumPy 2.5 writes after its header, for these numbers in the shape (2, 1, 3).
 */
static const double floats[] = {1.5, -2, 0, 0x1p-24, 1000, -65504},
                    integers[] = {1, -2, 0, 127, 100, -128}, naturals[] = {1, 2, 0, 127, 100, 255},
                    truths[] = {1, 0, 0, 1, 1, 0};
static const struct {
    const char *type;
    bool column_major;
    const char *hex;
} saved[] = {
    {"<f8", false,
     "000000000000f83f00000000000000c00000000000000000"
     "000000000000703e0000000000408f400000000000fcefc0"},
    {">f8", true,
     "3ff80000000000003e70000000000000c000000000000000"
     "408f4000000000000000000000000000c0effc0000000000"},
    {"<f4", true, "0000c03f00008033000000c000007a440000000000e07fc7"},
    {">f4", false, "3fc00000c00000000000000033800000447a0000c77fe000"},
    {"<f2", false, "003e00c000000100d063fffb"},
    {">f2", true, "3e000001c00063d00000fbff"},
    {"<i8", false,
     "0100000000000000feffffffffffffff0000000000000000"
     "7f00000000000000640000000000000080ffffffffffffff"},
    {">i4", true, "000000010000007ffffffffe0000006400000000ffffff80"},
    {"<i2", false, "0100feff00007f00640080ff"},
    {"|i1", false, "01fe007f6480"},
    {">u8", false,
     "000000000000000100000000000000020000000000000000"
     "000000000000007f000000000000006400000000000000ff"},
    {"<u4", true, "010000007f000000020000006400000000000000ff000000"},
    {">u2", false, "000100020000007f006400ff"},
    {"|u1", true, "017f026400ff"},
    {"|b1", false, "010000010100"},
};

typedef struct file {
    size_t length;
    char bytes[256];
} file;

static file npy_file(const char *header, const char *hex)
{
    file f = {0};
    f.length = (size_t)sprintf(f.bytes, "\x93NUMPY\x01%cv%c%-117s\n", 0, 0, header);
    for (; *hex; hex += 2)
        f.bytes[f.length++] = (char)strtol((char[]){hex[0], hex[1], '\0'}, NULL, 16);
    return f;
}

static const char *path_of(file f)
{
    return scratch_bytes("A.npy", f.bytes, f.length);
}

#define HEADER(type, shape) "{'descr': '" type "', 'fortran_order': False, 'shape': " shape ", }"

TEST_EACH(we_read_and_write_the_same_bytes_as_numpy, KB_LENGTH(saved))
{
    char header[128], kind = saved[_i].type[1], *written;
    sprintf(header, "{'descr': '%s', 'fortran_order': %s, 'shape': (2, 1, 3), }", saved[_i].type,
            saved[_i].column_major ? "True" : "False");
    file f = npy_file(header, saved[_i].hex);
    kb_tensor *T;
    expect_status(kb_npy_read(path_of(f), &T, NULL), KB_OK);
    ck_assert(T->rank == 3 && T->shape[0] == 2 && T->shape[2] == 3);
    ck_assert_mem_eq(T->data,
                     kind == 'f'   ? floats
                     : kind == 'i' ? integers
                     : kind == 'u' ? naturals
                                   : truths,
                     sizeof floats);
    size_t length;
    FILE *stream = open_memstream(&written, &length);
    kb_npy_options options = {saved[_i].type, saved[_i].column_major};
    expect_status(kb_npy_write(stream, T, &options, NULL), KB_OK);
    fclose(stream);
    ck_assert_uint_eq(length, f.length);
    ck_assert_mem_eq(written, f.bytes, length);
    free(written);
    kb_tensor_free(T);
}

TEST(other_writers_may_spell_the_header_otherwise)
{
    static const char version_2[] =
        "\x93NUMPY\x02\x00\x33\x00\x00\x00"
        "{\"shape\":(2L,),\"fortran_order\":False,\"descr\":\"u1\" }\x07\x09";
    kb_array *array;
    const char *path = scratch_bytes("b", version_2, sizeof version_2 - 1);
    expect_status(kb_array_read(path, NULL, &array, NULL), KB_OK);
    ck_assert(array->matrix.rows == 2 && array->matrix.cols == 1 && array->matrix.data[1] == 9);
    kb_array_free(array);
}

static const char *const refused[][3] = {
    {HEADER("|u1", "(3,)"), "0102", "promises the shape 3, which is more than the file holds"},
    {HEADER("<f8", "(4294967296, 4294967296)"), "", "more than the file holds"},
    {HEADER("<f8", "(99999999999999999999999,)"), "", "more than the file holds"},
    {HEADER("|u1", "(1,)"), "0102", "goes on after"},
    {HEADER("|u1", "(-1,)"), "01", "damaged header"},
    {HEADER("<c16", "(1,)"), "", "the type <c16"},
    {HEADER("|O", "(1,)"), "", "the type |O"},
    {HEADER("<f2", "(2,)"), "0000007c", "entry 2 in row-major order is not finite"},
    {HEADER("<f8", "(0, 3)"), "", "empty array"},
    {HEADER("|u1", "(1, 1, 2)"), "0102", "A.npy is 1×1×2"},
    {"{'descr': [('a', '<f8')], 'fortran_order': False, 'shape': (1,), }", "", "the type record"},
    {"{'descr': '<f8', 'shape': (), }", "", "damaged header"},
    {"{'descr': '<f8", "", "damaged header"},
};

TEST_EACH(a_bad_file_is_refused_with_its_cause, KB_LENGTH(refused))
{
    kb_array *array;
    kb_error error;
    const char *path = path_of(npy_file(refused[_i][0], refused[_i][1]));
    expect_status(kb_array_read(path, NULL, &array, &error), KB_BAD_INPUT);
    expect_contains(error.message, refused[_i][2]);
}

TEST(a_false_promise_is_refused_before_anything_is_allocated)
{
    kb_tensor *T;
    file f = npy_file(HEADER("<f8", "(1000, 1000)"), "00");
    const char *path = path_of(f);
    size_t before = allocation_count();
    expect_status(kb_npy_read(path, &T, NULL), KB_BAD_INPUT);

    int ends[2]; /* a pipe has no size, so only the memory bounds it */
    char name[32];
    f = npy_file(HEADER("<f8", "(10000000, 10000000)"), "00");
    ck_assert(pipe(ends) == 0 && write(ends[1], f.bytes, f.length) > 0 && close(ends[1]) == 0);
    sprintf(name, "/dev/fd/%d", ends[0]);
    expect_status(kb_npy_read(name, &T, NULL), KB_TOO_LARGE);
    ck_assert_uint_eq(allocation_count(), before);
}

TEST(a_gzipped_file_is_read_unless_it_is_cut_short)
{
    file f = npy_file(HEADER("<f8", "(6,)"), saved[0].hex);
    const char *path = scratch_path("A.npy.gz");
    for (unsigned missing = 0; missing <= f.length; missing++) {
        gzFile out = gzopen(path, "wb");
        gzwrite(out, f.bytes, (unsigned)f.length - missing);
        gzclose(out);
        kb_tensor *T;
        expect_status(kb_npy_read(path, &T, NULL), missing ? KB_BAD_INPUT : KB_OK);
        ck_assert(missing || T->data[5] == floats[5]);
        kb_tensor_free(T);
    }
}

TEST(what_a_type_cannot_hold_is_not_written)
{
    static const struct {
        const char *type;
        double x;
    } misfits[] = {{"<i4", 0.5}, {"|u1", -1},   {"|i1", 128},   {"<i8", 0x1p63}, {"<i8", NAN},
                   {"|b1", 2},   {"<f4", 1e39}, {"<f2", 65520}, {"f8", 1}};
    FILE *stream = fopen(scratch_path("A.npy"), "wb");
    for (size_t i = 0; i < KB_LENGTH(misfits); i++) {
        kb_tensor T = KB_TENSOR(&misfits[i].x, 1);
        expect_status(kb_npy_write(stream, &T, &(kb_npy_options){.type = misfits[i].type}, NULL),
                      KB_BAD_INPUT);
    }
    ck_assert_int_eq(ftell(stream), 0);
    fclose(stream);
}

static kb_status read_and_free(void *path)
{
    kb_array *array;
    kb_status status = kb_array_read_tensor(*(const char **)path, NULL, 2, &array, NULL);
    kb_array_free(array);
    return status;
}

TEST(npy_files_survive_without_memory)
{
    const char *path = path_of(
        npy_file("{'descr': '|u1', 'fortran_order': True, 'shape': (2, 3)}", "010203040506"));
    expect_survives_no_memory(read_and_free, &path);
}
