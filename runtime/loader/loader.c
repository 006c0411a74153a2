/* Maps a relocatable ELF object: first a stub for each symbol, its code and its constants, and then, on pages of their
 * own, any sections that can be written. */
#include "runtime/loader/loader.h"

#include "runtime/arch/relocate.h"
#include "runtime/loader/announce.h"
#include "runtime/loader/imports.h"

#include <elf.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

/* Code reaches its data with 32-bit offsets. */
#define LARGEST_MAPPING_BYTES ((uint64_t)INT32_MAX)

struct loader {
    struct scl_bytes object;
    struct scl_loaded *loaded;
    const struct scl_loaded *initialiser;
    struct scl_constants *constants;
    struct scl_record *log;
    const Elf64_Shdr *sections;
    size_t section_count;
    const Elf64_Sym *symbols;
    size_t symbol_count;
    struct scl_bytes names;
    size_t *offsets; /* Each loaded section's, in the mapping. */
    size_t executable_bytes;
    bool lacks_memory;
    size_t alignment; /* The mapping's: at least a page. */
};

__attribute__((format(printf, 2, 3))) static bool refuse(struct loader *loader, const char *format, ...)
{
    char reason[256], line[sizeof reason + 64];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    snprintf(line, sizeof line, "error: the kernel's code cannot be loaded: %s\n", reason);
    scl_record_append(loader->log, (struct scl_bytes){line, strlen(line)});
    return false;
}

/* Returns NULL unless the range lies within the object. */
static const void *contents(const struct loader *loader, uint64_t offset, uint64_t bytes, uint64_t alignment)
{
    bool inside = offset <= loader->object.size && bytes <= loader->object.size - offset && offset % alignment == 0;
    return inside ? loader->object.data + offset : NULL;
}

static bool is_loaded(const struct loader *loader, size_t section)
{
    return section < loader->section_count && (loader->sections[section].sh_flags & SHF_ALLOC);
}

static bool read_tables(struct loader *loader)
{
    const Elf64_Ehdr *header = contents(loader, 0, sizeof *header, 1);
    if (!header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 || header->e_ident[EI_CLASS] != ELFCLASS64 ||
        header->e_type != ET_REL || header->e_machine != scl_arch_elf_machine)
        return refuse(loader, "it is not an object for this machine");
    loader->sections = contents(loader, header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr), 8);
    loader->section_count = loader->sections ? header->e_shnum : 0;

    for (size_t i = 0; i < loader->section_count; i++) {
        const Elf64_Shdr *table = &loader->sections[i];
        if (table->sh_type != SHT_SYMTAB || table->sh_link >= loader->section_count)
            continue;
        const Elf64_Shdr *names = &loader->sections[table->sh_link];
        loader->symbols = contents(loader, table->sh_offset, table->sh_size, 8);
        loader->symbol_count = table->sh_size / sizeof(Elf64_Sym);
        loader->names = (struct scl_bytes){contents(loader, names->sh_offset, names->sh_size, 1), names->sh_size};
    }
    bool valid = loader->symbols && loader->symbol_count && loader->names.data && loader->names.size &&
                 loader->names.data[loader->names.size - 1] == '\0';
    return valid || refuse(loader, "it has no table of symbols");
}

/* Places either the writable sections or the others at the end of the mapping, and rounds that up to whole pages. */
static bool place_sections(struct loader *loader, bool writable, size_t *end)
{
    size_t page_bytes = (size_t)getpagesize();
    for (size_t i = 0; i < loader->section_count; i++) {
        const Elf64_Shdr *section = &loader->sections[i];
        if (!is_loaded(loader, i) || writable != !!(section->sh_flags & SHF_WRITE))
            continue;
        uint64_t alignment = section->sh_addralign ? section->sh_addralign : 1;
        if (MAX(alignment, MAX(section->sh_size, *end)) > LARGEST_MAPPING_BYTES || !powerof2(alignment))
            return refuse(loader, "a section is too large, or has an impossible alignment");
        loader->alignment = MAX(loader->alignment, alignment);
        if (section->sh_type != SHT_NOBITS && !contents(loader, section->sh_offset, section->sh_size, 1))
            return refuse(loader, "a section lies outside the object");
        loader->offsets[i] = (*end + alignment - 1) / alignment * alignment;
        *end = loader->offsets[i] + section->sh_size;
    }
    *end = (*end + page_bytes - 1) / page_bytes * page_bytes;
    return true;
}

static void copy_sections(struct loader *loader)
{
    for (size_t i = 0; i < loader->section_count; i++) {
        const Elf64_Shdr *section = &loader->sections[i];
        if (is_loaded(loader, i) && section->sh_type != SHT_NOBITS)
            memcpy(loader->loaded->mapping + loader->offsets[i], loader->object.data + section->sh_offset,
                   section->sh_size);
    }
}

static uintptr_t find_import(const struct loader *loader, const char *name, const char **reason)
{
    if (strncmp(name, SCL_VARIABLE_PREFIX, strlen(SCL_VARIABLE_PREFIX)) != 0)
        return (uintptr_t)scl_imports_find(name, reason);
    unsigned long place = strtoul(name + strlen(SCL_VARIABLE_PREFIX), NULL, 10);
    *reason = "the program has no such variable";
    const struct scl_loaded *initialiser = loader->initialiser;
    return initialiser && place < initialiser->variable_count ? initialiser->variables[place].start : 0;
}

static void note_export(struct scl_loaded *loaded, const char *name, void *address, size_t bytes)
{
    if (strcmp(name, SCL_ENTRY_SYMBOL) == 0) {
        loaded->entry = (scl_entry *)address;
    } else if (strcmp(name, SCL_CODE_SYMBOL) == 0 && bytes >= sizeof *loaded->code) {
        loaded->code = address;
    } else if (strcmp(name, SCL_CHECKS_SYMBOL) == 0 && bytes >= sizeof *loaded->checks) {
        loaded->checks = address;
    } else if (strcmp(name, SCL_VARIABLES_SYMBOL) == 0) {
        loaded->variables = address;
        loaded->variable_count = bytes / sizeof *loaded->variables;
    }
}

/* If the symbol is a constant that an earlier object has defined, changes `address` to that. */
static bool share_constant(struct loader *loader, const char *name, uint64_t bytes, uintptr_t *address)
{
    enum { MOST_PLACES = 1 << 25 }; /* More than a program has tokens. */
    if (strncmp(name, SCL_CONSTANT_PREFIX, strlen(SCL_CONSTANT_PREFIX)) != 0)
        return true;
    unsigned long place = strtoul(name + strlen(SCL_CONSTANT_PREFIX), NULL, 10);
    if (place >= MOST_PLACES)
        return refuse(loader, "the program has no constant '%.100s'", name);
    loader->lacks_memory = !scl_constants_reserve(loader->constants, place);
    if (loader->lacks_memory)
        return false;
    struct scl_span *constant = &loader->constants->by_place[place];
    if (!constant->start)
        *constant = (struct scl_span){*address, bytes - MIN(bytes, SCL_SPARE_BYTES)};
    *address = constant->start;
    return true;
}

static bool bind_symbols(struct loader *loader)
{
    struct scl_loaded *loaded = loader->loaded;
    for (size_t i = 1; i < loader->symbol_count; i++) {
        const Elf64_Sym *symbol = &loader->symbols[i];
        const char *name = symbol->st_name < loader->names.size ? loader->names.data + symbol->st_name : "", *reason;
        uintptr_t address = 0;
        if (symbol->st_shndx == SHN_UNDEF) {
            address = find_import(loader, name, &reason);
            if (!address)
                return refuse(loader, "it needs '%.100s', but %s", name, reason);
        } else if (is_loaded(loader, symbol->st_shndx)) {
            uint64_t section_bytes = loader->sections[symbol->st_shndx].sh_size;
            if (symbol->st_value > section_bytes || symbol->st_size > section_bytes - symbol->st_value)
                return refuse(loader, "'%.100s' lies outside its section", name);
            char *place = loaded->mapping + loader->offsets[symbol->st_shndx] + symbol->st_value;
            note_export(loaded, name, place, symbol->st_size);
            address = (uintptr_t)place;
            if (!share_constant(loader, name, symbol->st_size, &address))
                return false;
        }
        scl_arch_write_stub((struct scl_stub *)loaded->mapping + i, address);
    }
    return (loaded->entry && loaded->code) || refuse(loader, "it lacks " SCL_ENTRY_SYMBOL " or " SCL_CODE_SYMBOL);
}

static bool relocate_section(struct loader *loader, const Elf64_Shdr *table)
{
    const Elf64_Rela *relocations = contents(loader, table->sh_offset, table->sh_size, 8);
    if (!relocations)
        return refuse(loader, "a table of relocations lies outside the object");
    const struct scl_stub *stubs = (const struct scl_stub *)loader->loaded->mapping;
    char *section = loader->loaded->mapping + loader->offsets[table->sh_info];
    uint64_t section_bytes = loader->sections[table->sh_info].sh_size;

    for (const Elf64_Rela *at = relocations; at < relocations + table->sh_size / sizeof *at; at++) {
        uint32_t type = ELF64_R_TYPE(at->r_info), symbol = ELF64_R_SYM(at->r_info);
        if (symbol >= loader->symbol_count || at->r_offset > section_bytes ||
            !scl_arch_relocate(type, section + at->r_offset, section_bytes - at->r_offset, &stubs[symbol],
                               at->r_addend))
            return refuse(loader, "a relocation of type %u cannot be applied", type);
    }
    return true;
}

static bool make_runnable(struct loader *loader)
{
    for (size_t i = 0; i < loader->section_count; i++) {
        const Elf64_Shdr *table = &loader->sections[i];
        if (table->sh_type == SHT_RELA && is_loaded(loader, table->sh_info) && !relocate_section(loader, table))
            return false;
    }
    char *start = loader->loaded->mapping;
    __builtin___clear_cache(start, start + loader->executable_bytes);
    if (mprotect(start, loader->executable_bytes, PROT_READ | PROT_EXEC) == 0)
        return true;
    loader->lacks_memory = errno == ENOMEM;
    return !loader->lacks_memory &&
           refuse(loader, "this process may not make memory executable (%s)", strerrorname_np(errno));
}

static char *map_aligned(size_t bytes, size_t alignment)
{
    size_t slack = alignment - (size_t)getpagesize();
    char *start = mmap(NULL, bytes + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        return NULL;
    size_t before = -(uintptr_t)start % alignment;
    if (before)
        munmap(start, before);
    if (before < slack)
        munmap(start + before + bytes, slack - before);
    return start + before;
}

static cl_int load(struct loader *loader)
{
    if (!read_tables(loader))
        return CL_BUILD_PROGRAM_FAILURE;
    loader->offsets = calloc(loader->section_count, sizeof *loader->offsets);
    if (!loader->offsets)
        return CL_OUT_OF_HOST_MEMORY;

    loader->alignment = (size_t)getpagesize();
    size_t bytes = loader->symbol_count * sizeof(struct scl_stub);
    if (!place_sections(loader, false, &bytes))
        return CL_BUILD_PROGRAM_FAILURE;
    loader->executable_bytes = bytes;
    if (!place_sections(loader, true, &bytes))
        return CL_BUILD_PROGRAM_FAILURE;

    char *mapping = map_aligned(bytes, loader->alignment);
    if (!mapping)
        return CL_OUT_OF_HOST_MEMORY;
    *loader->loaded =
        (struct scl_loaded){.mapping = mapping, .mapping_bytes = bytes, .code_bytes = loader->executable_bytes};
    copy_sections(loader);
    pthread_mutex_lock(&loader->constants->lock);
    bool is_runnable = bind_symbols(loader) && make_runnable(loader);
    if (!is_runnable)
        scl_constants_withdraw(loader->constants, mapping, bytes);
    pthread_mutex_unlock(&loader->constants->lock);
    if (is_runnable)
        return CL_SUCCESS;
    return loader->lacks_memory ? CL_OUT_OF_HOST_MEMORY : CL_BUILD_PROGRAM_FAILURE;
}

cl_int scl_loader_load(struct scl_loaded *loaded, struct scl_bytes object, const struct scl_loaded *initialiser,
                       struct scl_constants *constants, struct scl_record *log)
{
    struct loader loader = {
        .object = object, .loaded = loaded, .initialiser = initialiser, .constants = constants, .log = log};
    *loaded = (struct scl_loaded){0};
    cl_int status = load(&loader);
    if (status == CL_SUCCESS)
        scl_announce_to_debugger(loaded, object, loader.offsets);
    free(loader.offsets);
    if (status != CL_SUCCESS)
        scl_loader_unload(loaded);
    return status;
}

void scl_loader_unload(struct scl_loaded *loaded)
{
    if (loaded->mapping && scl_announce_removal(loaded))
        munmap(loaded->mapping, loaded->mapping_bytes);
    else if (loaded->mapping)
        madvise(loaded->mapping, loaded->mapping_bytes, MADV_DONTNEED);
    *loaded = (struct scl_loaded){0};
}

const char *scl_loader_obstacle(void)
{
    void *page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (page == MAP_FAILED)
        return NULL;
    bool forbidden = mprotect(page, 1, PROT_READ | PROT_EXEC) != 0 && errno != ENOMEM;
    munmap(page, 1);
    return forbidden ? "error: this process may not make memory executable, so no kernel can run. Look for SELinux's "
                       "execmem, systemd's MemoryDenyWriteExecute or a seccomp filter\n"
                     : NULL;
}
