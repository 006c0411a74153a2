/* Writes the least that perf and objdump need: the code as it lies in memory, one symbol, and a table of lines in
 * DWARF 2. The code starts on the file's second page, and its addresses are its offsets. */
#include "runtime/loader/code_file.h"

#include "abi/lines.h"
#include "runtime/arch/relocate.h"
#include "runtime/process/folders.h"

#include <elf.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum section { NONE, TEXT, SYMBOLS, NAMES, ABBREVIATIONS, INFORMATION, LINES, SECTION_COUNT };

struct writer {
    struct scl_record file;
    Elf64_Shdr sections[SECTION_COUNT];
    uint64_t start, end; /* Of the instructions, in the file. */
};

static void put(struct writer *writer, const void *data, size_t bytes)
{
    scl_record_append(&writer->file, (struct scl_bytes){data, bytes});
}

/* Both of our architectures are little-endian. */
static void put_number(struct writer *writer, uint64_t number, size_t bytes)
{
    put(writer, &number, bytes);
}

/* As LEB128, in a width that suits any 32-bit number, signed or not. */
static void put_varying(struct writer *writer, int64_t number)
{
    for (int i = 0; i < 5; i++)
        put_number(writer, (uint64_t)(number >> 7 * i & 0x7f) | (i < 4 ? 0x80 : 0), 1);
}

/* Makes the four bytes before `start` count those that have followed. */
static void close_length(struct writer *writer, size_t start)
{
    if (!writer->file.failed)
        memcpy(writer->file.data + start - 4, &(uint32_t){(uint32_t)(writer->file.size - start)}, 4);
}

static size_t open_length(struct writer *writer)
{
    put_number(writer, 0, 4);
    return writer->file.size;
}

/* It holds all that has been put since the section before. */
static void end_section(struct writer *writer, enum section section, Elf64_Word type)
{
    const Elf64_Shdr *before = &writer->sections[section - 1];
    Elf64_Shdr *header = &writer->sections[section];
    header->sh_type = type;
    header->sh_offset = section == TEXT ? (uint64_t)getpagesize() : before->sh_offset + before->sh_size;
    header->sh_size = writer->file.size - header->sh_offset;
}

static void put_symbols(struct writer *writer, const char *name)
{
    static const char *const names[] = {"",           ".text", ".symtab", ".strtab", ".debug_abbrev", ".debug_info",
                                        ".debug_line"};
    const Elf64_Sym symbols[] = {
        {0}, {1, ELF64_ST_INFO(STB_GLOBAL, STT_FUNC), 0, TEXT, writer->start, writer->end - writer->start}};
    writer->sections[SYMBOLS] = (Elf64_Shdr){.sh_link = NAMES, .sh_info = 1, .sh_entsize = sizeof *symbols};
    put(writer, symbols, sizeof symbols);
    end_section(writer, SYMBOLS, SHT_SYMTAB);
    size_t start = writer->file.size;
    put(writer, "", 1);
    put(writer, name, strlen(name) + 1);
    for (enum section section = TEXT; section < SECTION_COUNT; section++) {
        writer->sections[section].sh_name = (Elf64_Word)(writer->file.size - start);
        put(writer, names[section], strlen(names[section]) + 1);
    }
    end_section(writer, NAMES, SHT_STRTAB);
}

static void put_unit(struct writer *writer)
{
    enum { COMPILE_UNIT = 0x11, STATEMENTS = 0x10, LOW_PC = 0x11, HIGH_PC = 0x12, ADDRESS = 1, DATA4 = 6 };
    static const char abbreviations[] = {1,       COMPILE_UNIT, false,   STATEMENTS, DATA4, LOW_PC,
                                         ADDRESS, HIGH_PC,      ADDRESS, 0,          0,     0};
    static const char head[] = {2, 0, 0, 0, 0, 0, sizeof(uint64_t), 1, 0, 0, 0, 0};
    put(writer, abbreviations, sizeof abbreviations);
    end_section(writer, ABBREVIATIONS, SHT_PROGBITS);
    size_t unit = open_length(writer);
    put(writer, head, sizeof head);
    put_number(writer, writer->start, sizeof(uint64_t));
    put_number(writer, writer->end, sizeof(uint64_t));
    close_length(writer, unit);
    end_section(writer, INFORMATION, SHT_PROGBITS);
}

static void put_files(struct writer *writer, struct scl_bytes result)
{
    /* A step of one byte, statements, no special opcodes to speak of, four standard ones, and the folders. */
    static const char rules[] = {1, true, 0, 1, 5, 0, 1, 1, 1};
    char *folder = getcwd(NULL, 0);
    size_t header = open_length(writer);
    put(writer, rules, sizeof rules);
    put(writer, folder ? folder : ".", (folder ? strlen(folder) : 1) + 1);
    put(writer, "", 1);
    for (const char *file; (file = scl_record_take(&result, SCL_TAG_LINE_FILE).data);) {
        put(writer, *file ? file : "?", (*file ? strlen(file) : 1) + 1);
        put(writer, (uint8_t[]){*file != '/', 0, 0}, 3);
    }
    put(writer, "", 1);
    close_length(writer, header);
    free(folder);
}

static void put_lines(struct writer *writer, struct scl_bytes result, const struct scl_line_row *rows, size_t row_count)
{
    enum { EXTENDED, COPY, ADVANCE_PC, ADVANCE_LINE, SET_FILE, END_SEQUENCE = 1, SET_ADDRESS = 2 };
    struct scl_record places = {0};
    struct scl_bytes rest = result;
    for (struct scl_bytes place; (place = scl_record_take(&rest, SCL_TAG_LINE_PLACE)).data;)
        scl_record_append(&places, place);
    writer->file.failed |= places.failed;
    size_t unit = open_length(writer);
    put_number(writer, 2, 2);
    put_files(writer, result);
    put(writer, (char[]){EXTENDED, 1 + sizeof(uint64_t), SET_ADDRESS}, 3);
    put_number(writer, writer->start, sizeof(uint64_t));
    int64_t line = 1;
    for (const struct scl_line_row *row = rows; places.data && !places.failed && row + 1 < rows + row_count; row++) {
        const struct scl_line_place *place = (const struct scl_line_place *)places.data + row->place;
        put_number(writer, SET_FILE, 1);
        put_varying(writer, (int64_t)place->file + 1);
        put_number(writer, ADVANCE_LINE, 1);
        put_varying(writer, place->line - line);
        put(writer, (char[]){COPY, ADVANCE_PC}, 2);
        put_varying(writer, row[1].offset_bytes - row->offset_bytes);
        line = place->line;
    }
    put(writer, (char[]){EXTENDED, 1, END_SEQUENCE}, 3);
    close_length(writer, unit);
    end_section(writer, LINES, SHT_PROGBITS);
    free(places.data);
}

static void put_headers(struct writer *writer)
{
    put_number(writer, 0, -writer->file.size % sizeof(uint64_t));
    Elf64_Shdr *text = &writer->sections[TEXT];
    text->sh_flags = SHF_ALLOC | SHF_EXECINSTR;
    text->sh_addr = text->sh_offset;
    const struct {
        Elf64_Ehdr file;
        Elf64_Phdr segment;
    } headers = {{.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                  .e_type = ET_DYN,
                  .e_machine = scl_arch_elf_machine,
                  .e_version = EV_CURRENT,
                  .e_phoff = sizeof headers.file,
                  .e_shoff = writer->file.size,
                  .e_ehsize = sizeof headers.file,
                  .e_phentsize = sizeof headers.segment,
                  .e_phnum = 1,
                  .e_shentsize = sizeof *text,
                  .e_shnum = SECTION_COUNT,
                  .e_shstrndx = NAMES},
                 {PT_LOAD, PF_R | PF_X, text->sh_offset, text->sh_addr, text->sh_addr, text->sh_size, text->sh_size,
                  text->sh_offset}};
    put(writer, writer->sections, sizeof writer->sections);
    if (!writer->file.failed)
        memcpy(writer->file.data, &headers, sizeof headers);
}

static void save_and_map(const struct scl_loaded *loaded, struct scl_bytes contents)
{
    char path[PATH_MAX];
    if (!scl_folders_make_private(path))
        return;
    sprintf(path + strlen(path), "/kernel-%d-XXXXXX.so", getpid());
    int file = mkostemps(path, strlen(".so"), O_CLOEXEC);
    if (file < 0)
        return;
    /* A folder from which nothing may be run refuses this before it unmaps anything. */
    if (write(file, contents.data, contents.size) != (ssize_t)contents.size ||
        mmap(loaded->mapping, loaded->code_bytes, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_FIXED, file,
             getpagesize()) == MAP_FAILED)
        unlink(path);
    close(file);
}

void scl_code_file_map(const struct scl_loaded *loaded, const char *name, struct scl_bytes result)
{
    struct scl_bytes table = scl_record_find(result, SCL_TAG_LINE_ROWS);
    const struct scl_line_row *rows = (const void *)table.data;
    size_t row_count = table.size / sizeof *rows, page_bytes = (size_t)getpagesize();
    if (!row_count)
        return;
    uint64_t entry = page_bytes + (uint64_t)((char *)loaded->entry - loaded->mapping);
    struct writer writer = {.start = entry + (uint64_t)rows->offset_bytes,
                            .end = entry + (uint64_t)rows[row_count - 1].offset_bytes};
    for (size_t i = 0; i < page_bytes; i += sizeof(uint64_t))
        put_number(&writer, 0, sizeof(uint64_t));
    put(&writer, loaded->mapping, loaded->code_bytes);
    end_section(&writer, TEXT, SHT_PROGBITS);
    put_symbols(&writer, name);
    put_unit(&writer);
    put_lines(&writer, result, rows, row_count);
    put_headers(&writer);
    if (!writer.file.failed)
        save_and_map(loaded, scl_record_bytes(&writer.file));
    free(writer.file.data);
}
