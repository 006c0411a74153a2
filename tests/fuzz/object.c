/* The objects in the cache: one is loaded within its own mapping, or refused with a reason. None is run. */
#include "runtime/loader/loader.h"
#include "tests/fuzz/target.h"

static bool is_within(const struct scl_loaded *loaded, const void *start, size_t bytes)
{
    size_t offset = (uintptr_t)start - (uintptr_t)loaded->mapping;
    return offset <= loaded->mapping_bytes && bytes <= loaded->mapping_bytes - offset;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct scl_loaded loaded;
    struct scl_record log = {0};
    struct scl_constants constants = {.lock = PTHREAD_MUTEX_INITIALIZER};
    cl_int status = scl_loader_load(&loaded, (struct scl_bytes){(const char *)data, size}, NULL, &constants, &log);
    free(constants.by_place);
    if (status == CL_SUCCESS)
        require(is_within(&loaded, (const void *)loaded.entry, 0) &&
                is_within(&loaded, loaded.code, sizeof *loaded.code));
    else
        require(!loaded.mapping && (status == CL_OUT_OF_HOST_MEMORY || log.size > 0));
    scl_loader_unload(&loaded);
    free(log.data);
    return 0;
}
