/* Keeps ledgers from one launch to the next, since clearing what was used takes far less time than fresh pages do. */
#include "runtime/check/screen/ledger.h"

#include "abi/count.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

enum { CHUNK_BYTES = 1 << SCL_LEDGER_CHUNK_SHIFT, HEADER_BYTES = 128, MOST_SPARE_BYTES = 512 << 20 };

/* A ledger belongs to the thread that has exchanged it out of its slot. */
static _Atomic(struct scl_ledger *) spares[32];
static atomic_size_t spare_bytes, next_victim;

static size_t chunk_count(size_t bytes)
{
    return howmany(bytes, CHUNK_BYTES);
}

static void discard(struct scl_ledger *ledger)
{
    if (!ledger)
        return;
    spare_bytes -= ledger->mapping_bytes;
    munmap(ledger, ledger->mapping_bytes);
}

static struct scl_ledger *take_spare(size_t bytes, unsigned granule_shift)
{
    for (size_t i = 0; i < SCL_COUNT(spares); i++) {
        struct scl_ledger *ledger = spares[i] ? atomic_exchange(&spares[i], NULL) : NULL;
        if (ledger && chunk_count(ledger->bytes) == chunk_count(bytes) && ledger->granule_shift == granule_shift) {
            spare_bytes -= ledger->mapping_bytes;
            return ledger;
        }
        if (ledger)
            discard(atomic_exchange(&spares[i], ledger));
    }
    return NULL;
}

static void keep_spare(struct scl_ledger *ledger)
{
    spare_bytes += ledger->mapping_bytes;
    if (ledger->mapping_bytes > MOST_SPARE_BYTES) {
        discard(ledger);
        return;
    }
    for (size_t i = 0; i < SCL_COUNT(spares) && spare_bytes > MOST_SPARE_BYTES; i++)
        discard(atomic_exchange(&spares[next_victim++ % SCL_COUNT(spares)], NULL));
    for (size_t i = 0; i < SCL_COUNT(spares); i++)
        if (atomic_compare_exchange_strong(&spares[i], &(struct scl_ledger *){NULL}, ledger))
            return;
    discard(atomic_exchange(&spares[next_victim++ % SCL_COUNT(spares)], ledger));
}

static struct scl_ledger *create(size_t bytes, unsigned granule_shift)
{
    size_t whole_bytes = chunk_count(bytes) * CHUNK_BYTES, stamp_count = whole_bytes >> granule_shift;
    size_t mapping_bytes = HEADER_BYTES + 2 * stamp_count * sizeof(uint32_t) + whole_bytes + chunk_count(bytes);
    struct scl_ledger *ledger =
        mmap(NULL, mapping_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (ledger == MAP_FAILED)
        return NULL;
    _Static_assert(sizeof *ledger <= HEADER_BYTES, "The stamps follow the header");
    ledger->granule_shift = granule_shift;
    ledger->mapping_bytes = mapping_bytes;
    ledger->writers = (uint32_t *)((char *)ledger + HEADER_BYTES);
    ledger->readers = ledger->writers + stamp_count;
    ledger->saved = (char *)(ledger->readers + stamp_count);
    ledger->is_touched = (uint8_t *)ledger->saved + whole_bytes;
    return ledger;
}

struct scl_ledger *scl_ledger_open(char *data, size_t bytes, unsigned granule_shift)
{
    struct scl_ledger *ledger = take_spare(bytes, granule_shift);
    ledger = ledger ? ledger : create(bytes, granule_shift);
    if (ledger) {
        ledger->data = data;
        ledger->bytes = bytes;
        ledger->saves = false;
    }
    return ledger;
}

static void visit_runs(const struct scl_ledger *ledger, size_t first, size_t count, scl_ledger_visitor *visit,
                       void *argument)
{
    const uint32_t *writers = ledger->writers + first;
    uint32_t written_count = 0;
    for (size_t i = 0; i < count; i++)
        written_count += writers[i] != 0;
    for (size_t start = 0, end; written_count; start = end + 1) {
        for (end = written_count == count ? count : start; end < count && writers[end];)
            end++;
        written_count -= (uint32_t)(end - start);
        if (end > start)
            visit(ledger, (first + start) << ledger->granule_shift, (end - start) << ledger->granule_shift, argument);
    }
}

/* Memory that is only read stays without pages. */
static void clear(uint32_t *stamps, size_t count)
{
    uint32_t any = stamps[0];
    for (size_t i = 0; !stamps[0] && i < count; i++)
        any |= stamps[i];
    if (any)
        memset(stamps, 0, count * sizeof *stamps);
}

void scl_ledger_close(struct scl_ledger *ledger, scl_ledger_visitor *visit, void *argument)
{
    size_t count = CHUNK_BYTES >> ledger->granule_shift;
    uint8_t *end = ledger->is_touched + chunk_count(ledger->bytes);
    for (uint8_t *flag = ledger->is_touched; (flag = memchr(flag, true, (size_t)(end - flag)));) {
        size_t first = (size_t)(flag - ledger->is_touched) * count;
        if (visit)
            visit_runs(ledger, first, count, visit, argument);
        clear(ledger->writers + first, count);
        clear(ledger->readers + first, count);
        *flag = false;
    }
    keep_spare(ledger);
}
