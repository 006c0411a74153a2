/* Bytes that the host leaves unwritten. */
#include "tests/checker/host/case.h"

BUG(the_last_element_of_a_map, "uninitialized", "the index is 4999")
{
    cl_mem buffer = new_buffer(CL_MEM_READ_WRITE, BYTES, NULL);
    unmap(buffer, memset(map(buffer, CL_MAP_WRITE, 0, BYTES), 0, BYTES - sizeof(int)));
    launch(queue, prepare("bump", 1, buffer), COUNT); // here
}

BUG(a_map_that_replaces_loses_the_old_values, "uninitialized", "the index is 100")
{
    cl_mem buffer = new_buffer(0, BYTES, NULL);
    unmap(buffer, memset(map(buffer, CL_MAP_WRITE_INVALIDATE_REGION, 0, 800), 0, 400));
    launch(queue, prepare("bump", 1, buffer), COUNT); // here
}

CLEAN(a_map_for_writing_keeps_the_old_values)
{
    cl_mem buffer = new_buffer(CL_MEM_READ_WRITE, BYTES, NULL);
    fill(queue, buffer, 0, 400, NULL);
    int *mapped = map(buffer, CL_MAP_WRITE, 0, BYTES);
    memset(mapped + 100, 0, 400);
    unmap(buffer, mapped);
    launch(queue, prepare("bump", 1, buffer), 200);
    REQUIRE(first_of(buffer) == 0x01010102);
}

/* Whatever marks the unwritten bytes, the data may hold it by chance. */
CLEAN(the_host_writes_what_happened_to_be_there)
{
    cl_mem buffer = new_buffer(CL_MEM_READ_WRITE, BYTES, NULL);
    char *mapped = (char *)map(buffer, CL_MAP_WRITE, 0, BYTES);
    memset(mapped, 0, 400);
    memset(mapped + 416, 0, 384);
    unmap(buffer, mapped);
    launch(queue, prepare("bump_bytes", 1, buffer), 803);
}

BUG(coarse_svm_is_half_filled, "uninitialized", "the index is 2500")
{
    int *shared = new_unset_svm(0);
    OK(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_WRITE, shared, BYTES, ALONE));
    memset(shared, 0, BYTES / 2);
    OK(clEnqueueSVMUnmap(queue, shared, ALONE));
    launch(queue, prepare("bump", 1, shared), COUNT); // here
}

BUG(fine_svm_is_half_filled, "uninitialized", "the index is 2500")
{
    launch(queue, prepare("bump", 1, memset(new_unset_svm(CL_MEM_SVM_FINE_GRAIN_BUFFER), 0, BYTES / 2)), COUNT); // here
}

CLEAN(shared_usm_is_filled_in_turns)
{
    int *shared = new_usm(CL_MEM_TYPE_SHARED_INTEL);
    launch(queue, prepare("set", 1, shared), 100);
    OK(clFinish(queue));
    memset(shared + 100, 0, 400);
    launch(queue, prepare("bump", 1, shared), 200);
}

BUG(a_copy_carries_unset_usm, "uninitialized", "the index is 10")
{
    int *from = new_usm(CL_MEM_TYPE_HOST_INTEL), *to = new_usm(CL_MEM_TYPE_DEVICE_INTEL);
    memset(from, 0, 40);
    OK(EXTENSION(clEnqueueMemcpyINTEL)(queue, CL_FALSE, to, from, BYTES, ALONE));
    launch(queue, prepare("bump", 1, to), COUNT); // here
}
