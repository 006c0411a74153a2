/* The formats of printf. An input is a format, a line's end, and the packed arguments. */
#include "abi/kernel.h"
#include "runtime/host/format.h"
#include "tests/fuzz/target.h"

/* A kernel's pointers are its own responsibility, so all of them are made to point at a string. */
static void mend_pointers(char *arguments, size_t bytes)
{
    struct scl_printf_argument shape;
    for (size_t at = 0, element_bytes; at + sizeof shape <= bytes; at += element_bytes) {
        memcpy(&shape, arguments + at, sizeof shape);
        shape.element_bytes = shape.kind == SCL_PRINTF_POINTER ? sizeof(char *) : shape.element_bytes;
        memcpy(arguments + at, &shape, sizeof shape);
        at += sizeof shape;
        element_bytes = ((size_t)shape.element_bytes * shape.element_count + 7) / 8 * 8;
        for (size_t i = at; shape.kind == SCL_PRINTF_POINTER && i < at + element_bytes && i + 8 <= bytes; i += 8)
            memcpy(arguments + i, (const void *)&(const char *){"text"}, sizeof(char *));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const uint8_t *end = memchr(data, '\n', size);
    if (!end)
        return 0;
    size_t bytes = (size_t)(data + size - end - 1);
    char *format = strndup((const char *)data, (size_t)(end - data)),
         *arguments = memcpy(malloc(bytes), end + 1, bytes);
    mend_pointers(arguments, bytes);
    struct scl_printed text = {0};
    scl_format_print(&text, format, arguments, bytes);
    free(text.data);
    free(arguments);
    free(format);
    return 0;
}
