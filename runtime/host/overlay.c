/* Copies each page as it is first written. */
#include "runtime/host/overlay.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* No system's pages are smaller, so all of one can be read if any of it can. */
enum { PAGE_BYTES = 4096 };

struct scl_overlay_page {
    const char *original;
    char *copy; /* NULL in an empty slot. */
};

static struct scl_overlay_page *slot_of(const struct scl_overlay *overlay, const char *original)
{
    for (size_t at = (uintptr_t)original * UINT64_C(0x9e3779b97f4a7c15) >> 32;; at++) {
        struct scl_overlay_page *page = &overlay->pages[at & (overlay->capacity - 1)];
        if (!page->copy || page->original == original)
            return page;
    }
}

static bool grow(struct scl_overlay *overlay)
{
    struct scl_overlay grown = {NULL, overlay->count, MAX(2 * overlay->capacity, 64)};
    grown.pages = calloc(grown.capacity, sizeof *grown.pages);
    if (!grown.pages)
        return false;
    for (size_t i = 0; i < overlay->capacity; i++)
        if (overlay->pages[i].copy)
            *slot_of(&grown, overlay->pages[i].original) = overlay->pages[i];
    free(overlay->pages);
    *overlay = grown;
    return true;
}

/* The page may hold more than the kernel's object, which a sanitizer's memcpy would mind. */
__attribute__((no_sanitize("address", "thread"))) static void copy_page(char *to, const char *from)
{
    for (size_t i = 0; i < PAGE_BYTES / sizeof(uint64_t); i++)
        ((uint64_t *)to)[i] = ((const volatile uint64_t *)from)[i];
}

char *scl_overlay_find(struct scl_overlay *overlay, const char *address, size_t *bytes, bool writes)
{
    size_t offset = (uintptr_t)address % PAGE_BYTES;
    *bytes = MIN(*bytes, PAGE_BYTES - offset);
    if (writes && 2 * overlay->count >= overlay->capacity && !grow(overlay))
        return NULL;
    if (!writes && !overlay->capacity)
        return (char *)address;
    struct scl_overlay_page *page = slot_of(overlay, address - offset);
    if (!writes && !page->copy)
        return (char *)address;
    if (!page->copy) {
        *page = (struct scl_overlay_page){address - offset, malloc(PAGE_BYTES)};
        if (!page->copy)
            return NULL;
        overlay->count++;
        copy_page(page->copy, page->original);
    }
    return page->copy + offset;
}

void scl_overlay_finish(struct scl_overlay *overlay)
{
    for (size_t i = 0; i < overlay->capacity; i++)
        free(overlay->pages[i].copy);
    free(overlay->pages);
}
