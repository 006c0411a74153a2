/* Keeps a kernel's history, and moves it to and from the cache. */
#include "runtime/code/history.h"

#include "runtime/base/clock.h"
#include "runtime/code/churn.h"
#include "runtime/code/keys.h"

enum {
    MOST_SAVED_TOURNAMENTS = 12,
    LEAST_NS = 1000000, /* A process that runs only small launches, and for less, neither optimises nor saves. */
    SAVE_SHARE = 50,    /* After the first time, saving takes at most one part in so many of the kernel's time. */
};

enum tag { TAG_BASELINE_NS = 1, TAG_HAS_RUN_LARGE, TAG_INTEGER, TAG_STANDINGS };

struct saved_integer {
    uint64_t value, has_varied;
};

static void destroy(struct scl_history *history)
{
    for (struct scl_tournament *tournament = history->tournaments, *next; tournament; tournament = next) {
        next = tournament->next;
        scl_churn_settle(tournament->first->compile_ns, tournament->run_ns);
        free(tournament);
    }
    free(history);
}

static struct scl_tournament *add_tournament(struct scl_history *history, const struct scl_standings *standings)
{
    struct scl_tournament *tournament = scl_tournament_create(history->info, standings);
    if (tournament) {
        tournament->next = history->tournaments;
        atomic_store_explicit(&history->tournaments, tournament, memory_order_release);
    }
    return tournament;
}

static void recall(struct scl_history *history, struct scl_bytes saved)
{
    history->baseline_ns = scl_record_number(saved, TAG_BASELINE_NS);
    history->has_run_large = scl_record_number(saved, TAG_HAS_RUN_LARGE);
    struct scl_integer *integer = history->integers;
    for (struct scl_record_field field; scl_record_next(&saved, &field);) {
        if (field.tag == TAG_INTEGER && integer < history->integers + history->integer_count) {
            const struct saved_integer *then = (const void *)field.bytes.data;
            integer->has_varied = then->has_varied || then->value != integer->value;
            integer++;
        } else if (field.tag == TAG_STANDINGS && add_tournament(history, (const void *)field.bytes.data)) {
            history->tournaments->is_recalled = true;
        }
    }
}

/* It differs wherever the variants' own entries or the rivals' part would. */
static struct scl_cache_key find_key(const struct scl_kernel_info *info)
{
    const struct scl_mode *mode = &info->mode;
    const struct scl_variant_key common = {mode->engine, mode->variant_flags, .gang = mode->gang,
                                           .sub_group_size = info->sub_group_size};
    const struct scl_cache_key code = scl_variant_cache_key(info, &common);
    const uint64_t question[] = {code.high, code.low, mode->times_rivals, mode->rival};
    return scl_cache_key((struct scl_bytes){(const char *)question, sizeof question}, 0);
}

static struct scl_history *create(struct scl_kernel_info *info, const char *block)
{
    struct scl_history *history = malloc(sizeof *history + info->traits.parameter_count * sizeof *history->integers);
    if (!history)
        return NULL;
    *history = (struct scl_history){info, find_key(info), .review_ns = LEAST_NS, .save_ns = LEAST_NS,
                                    .lock = PTHREAD_MUTEX_INITIALIZER};
    for (uint32_t i = 0; i < info->traits.parameter_count; i++)
        if (scl_keys_is_integer(&info->parameters[i]))
            history->integers[history->integer_count++] =
                (struct scl_integer){i, .value = scl_keys_argument(&info->parameters[i], block)};
    struct scl_record saved = {0};
    if (scl_cache_read(history->key, &saved))
        recall(history, scl_record_bytes(&saved));
    free(saved.data);

    struct scl_history *earlier = NULL;
    if (!atomic_compare_exchange_strong(&info->history, &earlier, history)) {
        destroy(history);
        return earlier;
    }
    info->destroy_history = destroy;
    return history;
}

struct scl_history *scl_history_watch(struct scl_kernel_info *info, const char *block)
{
    struct scl_history *history = atomic_load_explicit(&info->history, memory_order_acquire);
    history = history ? history : create(info, block);
    for (uint32_t i = 0; history && i < history->integer_count; i++) {
        struct scl_integer *integer = &history->integers[i];
        uint64_t value = scl_keys_argument(&info->parameters[integer->index], block);
        if (value != atomic_load_explicit(&integer->value, memory_order_relaxed)) {
            atomic_store_explicit(&integer->value, value, memory_order_relaxed);
            atomic_store_explicit(&integer->has_varied, true, memory_order_relaxed);
            atomic_store_explicit(&integer->is_steady, false, memory_order_relaxed);
        }
    }
    return history;
}

struct scl_tournament *scl_history_enter(struct scl_history *history, const struct scl_standings *standings)
{
    pthread_mutex_lock(&history->lock);
    struct scl_tournament *tournament = history->tournaments;
    while (tournament && memcmp(&tournament->first->key, &standings->key, sizeof standings->key) != 0)
        tournament = tournament->next;
    if (tournament)
        tournament->is_dropped = false;
    else
        tournament = add_tournament(history, standings);
    pthread_mutex_unlock(&history->lock);
    return tournament;
}

/* Those that this process has used come first, so the ones that are left out have gone unused. */
static void add_standings(struct scl_history *history, struct scl_record *saved)
{
    unsigned count = 0;
    for (int is_recalled = 0; is_recalled < 2; is_recalled++)
        for (struct scl_tournament *tournament = history->tournaments; tournament; tournament = tournament->next)
            if (tournament->is_recalled == is_recalled && !tournament->is_dropped) {
                struct scl_standings standings = scl_tournament_report(tournament);
                if (count++ < MOST_SAVED_TOURNAMENTS)
                    scl_record_add(saved, TAG_STANDINGS, &standings, sizeof standings);
            }
}

void scl_history_save(struct scl_history *history)
{
    pthread_mutex_lock(&history->lock);
    uint64_t start_ns = scl_clock_now_ns();
    struct scl_record saved = {0};
    scl_record_add_number(&saved, TAG_BASELINE_NS, history->baseline_ns);
    scl_record_add_number(&saved, TAG_HAS_RUN_LARGE, history->has_run_large);
    for (uint32_t i = 0; i < history->integer_count; i++) {
        const struct saved_integer integer = {history->integers[i].value, history->integers[i].has_varied};
        scl_record_add(&saved, TAG_INTEGER, &integer, sizeof integer);
    }
    add_standings(history, &saved);
    if (!saved.failed)
        scl_cache_write(history->key, scl_record_bytes(&saved));
    free(saved.data);
    /* Nothing is saved at exit, so a process loses up to half of its time. */
    history->save_ns = 2 * history->run_ns + SAVE_SHARE * (scl_clock_now_ns() - start_ns);
    pthread_mutex_unlock(&history->lock);
}
