/* Looks a name up in a loaded library's GNU hash table. */
#include "runtime/process/library.h"

#include <dlfcn.h>
#include <link.h>
#include <stdint.h>
#include <string.h>

struct hash_table {
    uint32_t bucket_count, first_symbol, filter_words, filter_shift;
    ElfW(Addr) filter[]; /* The buckets follow, and then a hash for each symbol, odd for the last of its bucket. */
};

// NOLINTBEGIN(performance-no-int-to-ptr): ELF holds addresses as numbers.

/* The loader relocates these addresses, unless the dynamic section is read-only. */
static const void *find_table(const struct link_map *map, ElfW(Sxword) tag)
{
    for (const ElfW(Dyn) *entry = map->l_ld; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return (const void *)(entry->d_un.d_ptr + (entry->d_un.d_ptr < map->l_addr ? map->l_addr : 0));
    return NULL;
}

void *scl_library_find(void *library, const char *name)
{
    const struct link_map *map = library;
    const struct hash_table *table = find_table(map, DT_GNU_HASH);
    const ElfW(Sym) *symbols = find_table(map, DT_SYMTAB);
    const char *names = find_table(map, DT_STRTAB);
    if (!table)
        return dlsym(library, name);
    uint32_t hash = 5381;
    for (const char *letter = name; *letter; letter++)
        hash = hash * 33 + (unsigned char)*letter;
    const uint32_t *buckets = (const uint32_t *)(table->filter + table->filter_words);
    const uint32_t *hashes = buckets + table->bucket_count;
    for (uint32_t i = buckets[hash % table->bucket_count]; i; i = hashes[i - table->first_symbol] & 1 ? 0 : i + 1)
        if (ELF64_ST_TYPE(symbols[i].st_info) == STT_FUNC && strcmp(names + symbols[i].st_name, name) == 0)
            return symbols[i].st_shndx == SHN_UNDEF ? NULL : (void *)(map->l_addr + symbols[i].st_value);
    return NULL;
}

// NOLINTEND(performance-no-int-to-ptr)
