/* Has SPIRV-Tools judge a module, and spell the instruction that a refusal is about. */
#include "compiler/spirv/reader.h"

#include "compiler/bridge/recovery.h"

#include <spirv-tools/libspirv.h>
#include <spirv/unified1/OpenCL.std.h>

#define DEBUG_SET "OpenCL.DebugInfo.100"

enum { HEADER_WORDS = 5, LONGEST_QUOTE = 200 };

/* SPIR-V guarantees only 255, but a kernel may have one for each byte of CL_DEVICE_MAX_PARAMETER_SIZE. */
enum { MOST_PARAMETERS = 1 << 15 };

/* The universal environment, since those for OpenCL stop at SPIR-V 1.2. Rules that depend on the version go by the
 * module's own. */
static spv_context create_context(void)
{
    spv_context context = spvContextCreate(SPV_ENV_UNIVERSAL_1_6);
    if (!context)
        scl_recovery_abandon("out of memory");
    return context;
}

/* The validator quotes the instruction under its message, but the parser before it gives only the ordinal. */
static void name_instruction(FILE *log, const uint32_t *words, const uint32_t *end, size_t ordinal)
{
    words += HEADER_WORDS;
    for (size_t passed = 1; passed < ordinal && words < end; passed++)
        words += *words >> SpvWordCountShift;
    if (ordinal > 0 && words < end)
        fprintf(log, "  Op%s\n", spvOpcodeString(*words & SpvOpCodeMask));
}

struct copier {
    uint32_t *end;
    uint32_t standard_set, debug_set;
    uint32_t integer_types[2][4]; /* The ids of those of up to 32 bits, and of 64. */
};

static unsigned literal_words(const struct copier *copier, uint32_t type)
{
    for (unsigned i = 0; i < 8; i++)
        if (copier->integer_types[i / 4][i % 4] == type)
            return 1 + i / 4;
    return 0;
}

/* Compilers write some things that the validator's older releases refuse, and that the reader handles. The validator is
 * shown an equivalent of each: printf, whose format may point to an array, as a bare value; a null integer, which may
 * index a struct, as a zero; the weak exchange, which SPIR-V 1.4 dropped, as the strong one; and nothing of the debug
 * instructions, which cannot make a module wrong. */
static void copy_for_validator(struct copier *copier, const uint32_t *words, unsigned count)
{
    uint32_t opcode = words[0] & SpvOpCodeMask, *copy = copier->end;
    memcpy(copy, words, count * sizeof *words);
    if (opcode == SpvOpExtInstImport && count == 5 && memcmp(words + 2, "OpenCL.std", sizeof "OpenCL.std") == 0) {
        copier->standard_set = words[1];
    } else if (opcode == SpvOpExtInstImport && count == 8 && memcmp(words + 2, DEBUG_SET, sizeof DEBUG_SET) == 0) {
        copier->debug_set = words[1];
    } else if (opcode == SpvOpExtInst && count >= 5 && words[3] && words[3] == copier->debug_set) {
        return;
    } else if (opcode == SpvOpTypeInt && count == 4) {
        copier->integer_types[words[2] > 32][words[2] / 16 % 4] = words[1];
    } else if (opcode == SpvOpExtInst && count > 5 && words[3] == copier->standard_set &&
               words[4] == OpenCLstd_Printf) {
        opcode = SpvOpUndef;
        count = 3;
    } else if (opcode == SpvOpConstantNull && count == 3 && literal_words(copier, words[1])) {
        opcode = SpvOpConstant;
        count += literal_words(copier, words[1]);
        copy[3] = copy[4] = 0;
    } else if (opcode == SpvOpAtomicCompareExchangeWeak) {
        opcode = SpvOpAtomicCompareExchange;
    }
    copy[0] = count << SpvWordCountShift | opcode;
    copier->end += count;
}

bool scl_spirv_validate(struct scl_spirv_reader *reader)
{
    if (reader->word_count < HEADER_WORDS || reader->words[0] != SpvMagicNumber)
        return scl_unit_error(reader->unit, "the program is not a SPIR-V module");
    uint32_t *copy = SCL_NEW(reader->unit, uint32_t, 2 * reader->word_count);
    struct copier copier = {.end = mempcpy(copy, reader->words, HEADER_WORDS * sizeof *copy)};
    for (size_t at = HEADER_WORDS, count; at < reader->word_count; at += count) {
        count = reader->words[at] >> SpvWordCountShift;
        if (count == 0 || count > reader->word_count - at)
            return scl_unit_error(reader->unit, "invalid SPIR-V: the instruction at byte %zu is cut short",
                                  at * sizeof *copy);
        copy_for_validator(&copier, reader->words + at, (unsigned)count);
    }

    spv_context context = create_context();
    spv_diagnostic diagnostic = NULL;
    spv_validator_options options = spvValidatorOptionsCreate();
    spvValidatorOptionsSetUniversalLimit(options, spv_validator_limit_max_function_args, MOST_PARAMETERS);
    spv_const_binary_t binary = {copy, (size_t)(copier.end - copy)};
    bool valid = spvValidateWithOptions(context, options, &binary, &diagnostic) == SPV_SUCCESS;
    spvValidatorOptionsDestroy(options);
    if (!valid) {
        const char *message = diagnostic ? diagnostic->error : "no reason is given";
        size_t length = strlen(message);
        while (length > 0 && message[length - 1] == '\n')
            length--;
        scl_unit_error(reader->unit, "invalid SPIR-V: %.*s", (int)length, message);
        if (diagnostic && !memchr(message, '\n', length))
            name_instruction(reader->unit->log, copy, copier.end, diagnostic->position.index);
    }
    spvDiagnosticDestroy(diagnostic);
    spvContextDestroy(context);
    return valid;
}

/* Empty if SPIRV-Tools cannot read the module, as when that is newer than itself. */
static const char *disassemble(struct scl_spirv_reader *reader)
{
    enum {
        OPTIONS = SPV_BINARY_TO_TEXT_OPTION_SHOW_BYTE_OFFSET | SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES |
                  SPV_BINARY_TO_TEXT_OPTION_NO_HEADER
    };
    spv_context context = create_context();
    spv_text text = NULL;
    spvBinaryToText(context, reader->words, reader->word_count, OPTIONS, &text, NULL);
    const char *copy = scl_unit_format(reader->unit, "%s", text ? text->str : "");
    spvTextDestroy(text);
    spvContextDestroy(context);
    return copy;
}

const char *scl_spirv_spell(struct scl_spirv_reader *reader, bool in_full)
{
    if (in_full && !reader->text)
        reader->text = disassemble(reader);
    const char *mark = scl_unit_format(reader->unit, " ; 0x%08zx\n", reader->at->offset_words * sizeof(uint32_t));
    const char *end = in_full ? strstr(reader->text, mark) : NULL, *start = end;
    while (end && start > reader->text && start[-1] != '\n')
        start--;
    if (end)
        return scl_unit_format(reader->unit, "%.*s", end - start < LONGEST_QUOTE ? (int)(end - start) : LONGEST_QUOTE,
                               start);
    const char *name = spvOpcodeString(reader->at->opcode);
    return strcmp(name, "unknown") == 0 ? scl_unit_format(reader->unit, "opcode %u", reader->at->opcode)
                                        : scl_unit_format(reader->unit, "Op%s", name);
}
