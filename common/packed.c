#include "common/packed.h"

#define ZLIB_CONST
#include <zlib.h>

enum {
    WINDOW_BITS = 13,
    /* The window holds the model and the text. Longer texts are few, and are kept whole. */
    LONGEST = 1 << (WINDOW_BITS - 1),
    /* zlib clears its tables for each text, and at their usual size that is most of its work. */
    MEMORY_LEVEL = 3,
    /* Texts come to look different in time, and one model may have been unlike the rest. */
    MOST_USES = 250,
};

struct Packed {
    GRefString *model;
    uint16_t length; /* of the text */
    uint16_t size;   /* of `bytes`; 0 if the model is the text */
    Bytef bytes[];
};

void packer_clear(Packer *packer)
{
    g_clear_pointer(&packer->model, g_ref_string_release);
}

/* A text that is much longer than the model has parts that it lacks, such as a status. */
static GRefString *choose_model(Packer *packer, const char *text, size_t length)
{
    if (length > LONGEST)
        return g_ref_string_new(text);

    LOCKED(&packer->lock);
    if (!packer->model || ++packer->uses > MOST_USES ||
        length > g_ref_string_length(packer->model) * 5 / 4) {
        packer_clear(packer);
        packer->model = g_ref_string_new(text);
        packer->uses = 0;
    }
    return g_ref_string_acquire(packer->model);
}

static void must(int result, int expected)
{
    if (result != expected)
        g_error("zlib failed: %s", zError(result));
}

static Packed *pack(GRefString *model, const Bytef *bytes, size_t size, size_t length)
{
    Packed *packed = g_malloc(sizeof *packed + size);
    packed->model = model;
    packed->length = length;
    packed->size = size;
    memcpy(packed->bytes, bytes, size);
    return packed;
}

Packed *packed_new(Packer *packer, const char *text)
{
    const size_t length = strlen(text);
    GRefString *model = choose_model(packer, text, length);
    Bytef bytes[2 * LONGEST];
    if (same(model, text))
        return pack(model, bytes, 0, 0);

    z_stream stream = {.next_in = (const Bytef *)text,
                       .avail_in = length,
                       .next_out = bytes,
                       .avail_out = sizeof bytes};
    must(deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, -WINDOW_BITS, MEMORY_LEVEL,
                      Z_DEFAULT_STRATEGY),
         Z_OK);
    deflateSetDictionary(&stream, (const Bytef *)model, g_ref_string_length(model));
    must(deflate(&stream, Z_FINISH), Z_STREAM_END);
    deflateEnd(&stream);
    return pack(model, bytes, stream.total_out, length);
}

Packed *packed_copy(const Packed *packed)
{
    if (!packed)
        return NULL;
    return pack(g_ref_string_acquire(packed->model), packed->bytes, packed->size, packed->length);
}

void packed_free(Packed *packed)
{
    if (packed)
        g_ref_string_release(packed->model);
    g_free(packed);
}

char *packed_text(const Packed *packed)
{
    if (!packed || !packed->size)
        return packed ? g_strdup(packed->model) : NULL;

    char *text = g_malloc0(packed->length + 1);
    z_stream stream = {.next_in = packed->bytes,
                       .avail_in = packed->size,
                       .next_out = (Bytef *)text,
                       .avail_out = packed->length};
    must(inflateInit2(&stream, -WINDOW_BITS), Z_OK);
    inflateSetDictionary(&stream, (const Bytef *)packed->model, g_ref_string_length(packed->model));
    must(inflate(&stream, Z_FINISH), Z_STREAM_END);
    inflateEnd(&stream);
    return text;
}
