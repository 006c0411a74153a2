/* The words of a capture's manifest, and the layout of its images. */
#include "tools/capture/format.h"

#include "abi/image.h"
#include "runtime/base/opencl.h"

#include <string.h>
#include <sys/param.h>

const struct scl_word scl_format_block_kinds[] = {
    {"buffer", SCL_BLOCK_BUFFER},     {"image", SCL_BLOCK_IMAGE},           {"svm", SCL_BLOCK_SVM},
    {"usm-host", SCL_BLOCK_USM_HOST}, {"usm-device", SCL_BLOCK_USM_DEVICE}, {"usm-shared", SCL_BLOCK_USM_SHARED},
    {"variable", SCL_BLOCK_VARIABLE}, {"constant", SCL_BLOCK_CONSTANT},     {0}};

const struct scl_word scl_format_argument_kinds[] = {{"value", SCL_ARGUMENT_VALUE},     {"memory", SCL_ARGUMENT_MEMORY},
                                                     {"pointer", SCL_ARGUMENT_POINTER}, {"local", SCL_ARGUMENT_LOCAL},
                                                     {"sampler", SCL_ARGUMENT_SAMPLER}, {"queue", SCL_ARGUMENT_QUEUE},
                                                     {"pipe", SCL_ARGUMENT_PIPE},       {0}};

#define API(name) {#name, name}

const struct scl_word scl_format_flags[] = {
    API(CL_MEM_WRITE_ONLY), API(CL_MEM_READ_ONLY), API(CL_MEM_SVM_FINE_GRAIN_BUFFER), API(CL_MEM_SVM_ATOMICS), {0}};

const struct scl_word scl_format_image_types[] = {API(CL_MEM_OBJECT_IMAGE1D),
                                                  API(CL_MEM_OBJECT_IMAGE1D_BUFFER),
                                                  API(CL_MEM_OBJECT_IMAGE1D_ARRAY),
                                                  API(CL_MEM_OBJECT_IMAGE2D),
                                                  API(CL_MEM_OBJECT_IMAGE2D_ARRAY),
                                                  API(CL_MEM_OBJECT_IMAGE3D),
                                                  {0}};

const struct scl_word scl_format_orders[] = {
    API(CL_R),    API(CL_A),         API(CL_RG),        API(CL_RA),    API(CL_RGB),  API(CL_RGBA), API(CL_BGRA),
    API(CL_ARGB), API(CL_INTENSITY), API(CL_LUMINANCE), API(CL_Rx),    API(CL_RGx),  API(CL_RGBx), API(CL_DEPTH),
    API(CL_sRGB), API(CL_sRGBx),     API(CL_sRGBA),     API(CL_sBGRA), API(CL_ABGR), {0}};

const struct scl_word scl_format_channels[] = {API(CL_SNORM_INT8),
                                               API(CL_SNORM_INT16),
                                               API(CL_UNORM_INT8),
                                               API(CL_UNORM_INT16),
                                               API(CL_UNORM_SHORT_565),
                                               API(CL_UNORM_SHORT_555),
                                               API(CL_UNORM_INT_101010),
                                               API(CL_SIGNED_INT8),
                                               API(CL_SIGNED_INT16),
                                               API(CL_SIGNED_INT32),
                                               API(CL_UNSIGNED_INT8),
                                               API(CL_UNSIGNED_INT16),
                                               API(CL_UNSIGNED_INT32),
                                               API(CL_HALF_FLOAT),
                                               API(CL_FLOAT),
                                               API(CL_UNORM_INT_101010_2),
                                               {0}};

const struct scl_word scl_format_addressing_modes[] = {
    API(CL_ADDRESS_NONE),   API(CL_ADDRESS_CLAMP_TO_EDGE),   API(CL_ADDRESS_CLAMP),
    API(CL_ADDRESS_REPEAT), API(CL_ADDRESS_MIRRORED_REPEAT), {0}};

const struct scl_word scl_format_filters[] = {API(CL_FILTER_NEAREST), API(CL_FILTER_LINEAR), {0}};

const char *scl_format_word(const struct scl_word *table, uint64_t value)
{
    while (table->word && table->value != value)
        table++;
    return table->word ? table->word : "";
}

const struct scl_word *scl_format_find(const struct scl_word *table, const char *word)
{
    while (table->word && strcmp(table->word, word) != 0)
        table++;
    return table->word ? table : NULL;
}

uint64_t scl_format_image_texel_bytes(const struct scl_captured_image *image)
{
    return scl_format_texel_bytes(scl_format_make(image->order, image->channel));
}

uint64_t scl_format_level(const struct scl_captured_image *image, uint32_t level, uint64_t size[3])
{
    uint64_t bytes = scl_format_image_texel_bytes(image);
    for (int i = 0; i < 3; i++) {
        size[i] = i < 2 || image->type == CL_MEM_OBJECT_IMAGE3D ? MAX(image->size[i] >> level, 1) : image->size[i];
        if (__builtin_mul_overflow(bytes, size[i], &bytes))
            bytes = UINT64_MAX;
    }
    return bytes;
}
