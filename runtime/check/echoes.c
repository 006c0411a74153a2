/* Knows a bug by the text of its lines, in the checker's set of identities. */
#include "runtime/check/echoes.h"

#include "runtime/check/checker.h"
#include "runtime/program/lines.h"

#include <sys/param.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* A line of a bug, ever more narrowly. All are 0 if its text is not at hand. */
struct line_keys {
    uint64_t anywhere, in_file, at_number;
};

static uint64_t mix(uint64_t seed, const char *text)
{
    return XXH3_64bits_withSeed(text, strlen(text), seed);
}

static struct line_keys keys_of(const struct scl_launch_state *launch, const struct scl_hit *hit, uint64_t site,
                                uint64_t role)
{
    const struct scl_check_place *place = scl_launch_state_place(launch, site);
    char *line = scl_lines_read(launch->given.info->module, place->file, place->line);
    if (!line)
        return (struct line_keys){0};
    uint64_t key = mix((uint64_t)hit->kind << 2 | (uint64_t)hit->variety << 1 | role, line + strspn(line, " \t"));
    free(line);
    key = mix(mix(mix(key, launch->given.info->name), hit->object ? hit->object->name : ""), basename(place->file));
    uint64_t in_file = mix(key, place->file);
    return (struct line_keys){key, in_file, XXH3_64bits_withSeed(&place->line, sizeof place->line, in_file)};
}

/* Kernels that one header defines under several names agree in all their places. */
static uint64_t key_of_path(const struct scl_launch_state *launch, const struct scl_hit *hit)
{
    uint64_t key = mix((uint64_t)hit->kind << 1 | hit->variety, hit->object ? hit->object->name : "");
    for (uint64_t at = launch->given.tables->sites[hit->site].place; at != SCL_CHECK_NONE;) {
        const struct scl_check_place *place = &launch->given.tables->places[at];
        const uint64_t position[] = {place->line, place->column};
        key = XXH3_64bits_withSeed(position, sizeof position, mix(key, place->file));
        at = place->caller;
    }
    return key;
}

bool scl_echoes_recognise(const struct scl_launch_state *launch, const struct scl_hit *hit)
{
    uint64_t path = key_of_path(launch, hit);
    if (scl_checker_knows(path))
        return true;
    bool is_pair = hit->kind == SCL_BUG_RACE && hit->note;
    struct line_keys lines[2] = {keys_of(launch, hit, is_pair ? MIN(hit->site, hit->other_site) : hit->site, 0)};
    if (is_pair)
        lines[1] = keys_of(launch, hit, MAX(hit->site, hit->other_site), 1);
    for (size_t i = 0; i < SCL_COUNT(lines); i++)
        if (lines[i].anywhere && scl_checker_knows(lines[i].anywhere) &&
            (!scl_checker_knows(lines[i].in_file) || (is_pair && scl_checker_knows(lines[i].at_number))))
            return true;
    for (size_t i = 0; i < SCL_COUNT(lines); i++)
        if (lines[i].anywhere) {
            scl_checker_learn(lines[i].anywhere);
            scl_checker_learn(lines[i].in_file);
            scl_checker_learn(lines[i].at_number);
        }
    scl_checker_learn(path);
    return false;
}
