/* Memory that kernels reach by its address: SVM, USM and buffers' device addresses. And immutable objects. */
#include "icd/base/extensions.h"
#include "tests/api/support.h"

#include <sys/mman.h>
#include <unistd.h>

static void launch(cl_kernel kernel, size_t items)
{
    assert_ok(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
    assert_ok(clFinish(queue));
}

struct node {
    struct node *next;
    cl_long value;
};

TEST(a_kernel_follows_the_hosts_pointers_through_every_kind_of_memory)
{
    struct node on_stack = {NULL, 1}, *coarse = clSVMAlloc(context, 0, sizeof *coarse, 0);
    struct node *fine = clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER, sizeof *fine, 0);
    struct node *usm = EXTENSION(clSharedMemAllocINTEL)(context, NULL, NULL, sizeof *usm, 0, NULL);
    assert_ok(clEnqueueSVMMemcpy(queue, CL_TRUE, coarse, &(struct node){&on_stack, 20}, sizeof *coarse, 0, NULL, NULL));
    *fine = (struct node){coarse, 300};
    *usm = (struct node){fine, 4000};
    cl_kernel kernel =
        make_kernel("struct node { global struct node *next; long value; };"
                    "kernel void k(global struct node *head) {"
                    "    for (global struct node *at = head->next; at; at = at->next) head->value += at->value;"
                    "}");
    assert_ok(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, 2 * sizeof(void *), (void *[]){coarse, fine}));
    assert_ok(EXTENSION(clSetKernelArgMemPointerINTEL)(kernel, 0, usm));
    launch(kernel, 1);
    assert_int_equal(usm->value, 4321);
}

TEST(the_host_and_a_running_kernel_meet_through_atomics, "SOFTCL_THREADS=2")
{
    atomic_int *turn = clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS, sizeof *turn, 0);
    *turn = 0;
    cl_kernel kernel = make_kernel_with("-cl-std=CL2.0", "kernel void k(global atomic_int *turn) {"
                                                         "    atomic_store(turn, 1);"
                                                         "    while (atomic_load(turn) != 2) {}"
                                                         "    atomic_store(turn, 3);"
                                                         "}");
    assert_ok(clSetKernelArgSVMPointer(kernel, 0, (void *)turn));
    assert_ok(clEnqueueTask(queue, kernel, 0, NULL, NULL));
    await_count(turn, 1);
    *turn = 2;
    await_count(turn, 3);
}

struct shared_sums {
    atomic_int started, stopped, device_count, count;
    _Atomic float single;
    _Atomic double wide;
};

TEST(the_host_and_a_running_kernel_lose_none_of_each_others_updates, "SOFTCL_THREADS=2")
{
    enum { HOST_UPDATES = 20000 };
    struct shared_sums *sums = clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS, sizeof *sums, 0);
    *sums = (struct shared_sums){0};
    cl_kernel kernel = make_kernel_with(
        "-cl-std=CL2.0",
        "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n"
        "#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable\n"
        "struct sums { atomic_int started, stopped, device_count, count; atomic_float single; atomic_double wide; };\n"
        "#define ALL memory_order_relaxed, memory_scope_all_svm_devices\n"
        "kernel void k(global struct sums *sums) {"
        "    atomic_store_explicit(&sums->started, 1, ALL);"
        "    int trips = 0;"
        "    do {"
        "        atomic_fetch_add_explicit(&sums->count, 1, ALL);"
        "        atomic_fetch_add_explicit(&sums->single, 1.0f, ALL);"
        "        atomic_fetch_sub_explicit(&sums->wide, 1.0, ALL);"
        "    } while (++trips < 100000 && !atomic_load_explicit(&sums->stopped, ALL));"
        "    atomic_fetch_add_explicit(&sums->device_count, trips, ALL);"
        "}");
    assert_ok(clSetKernelArgSVMPointer(kernel, 0, sums));
    assert_ok(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){64}, &(size_t){32}, 0, NULL, NULL));
    await_count(&sums->started, 1);
    for (int i = 0; i < HOST_UPDATES; i++) {
        sums->count++;
        for (float seen = sums->single; !atomic_compare_exchange_weak(&sums->single, &seen, seen + 1);) {
        }
        for (double seen = sums->wide; !atomic_compare_exchange_weak(&sums->wide, &seen, seen - 1);) {
        }
    }
    sums->stopped = 1;
    assert_ok(clFinish(queue));
    /* The total is below 2^24, so a float holds it exactly. */
    int total = HOST_UPDATES + sums->device_count;
    assert_int_equal(sums->count, total);
    assert_int_equal((int)sums->single, total);
    assert_int_equal((int)-sums->wide, total);
}

static const char *const twice_written = "kernel void k(global int *a, global int *b) { *a = 1; *b = 2; a[1] = *a; }";

TEST(specialised_code_knows_that_addresses_may_overlap, "SOFTCL_SPECIALISE=always")
{
    int *words = clSVMAlloc(context, 0, 2 * sizeof *words, 0);
    cl_kernel kernel = make_kernel(twice_written);
    assert_ok(clSetKernelArgSVMPointer(kernel, 0, words));
    assert_ok(clSetKernelArgSVMPointer(kernel, 1, words));
    launch(kernel, 1);
    assert_int_equal(words[1], 2);

    const cl_mem_properties addressed[] = {CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT, CL_TRUE, 0};
    cl_mem buffer = clCreateBufferWithProperties(context, addressed, 0, 256, NULL, NULL);
    cl_ulong address = NUMBER(clGetMemObjectInfo, buffer, CL_MEM_DEVICE_ADDRESS_EXT);
    assert_int_equal(NUMBER(clGetMemObjectInfo, make_sub_buffer(buffer, 0, 128, 4), CL_MEM_DEVICE_ADDRESS_EXT),
                     address + 128);
    assert_ok(EXTENSION(clSetKernelArgDevicePointerEXT)(kernel, 1, address));
    launch_on(kernel, buffer, 1);
    assert_int_equal(((int *)map_buffer(buffer, CL_MAP_READ, 0, 8))[1], 2);
    assert_refused(CL_INVALID_OPERATION, "made without",
                   clGetMemObjectInfo(make_buffer(0, 4, NULL), CL_MEM_DEVICE_ADDRESS_EXT, 0, NULL, NULL));
}

/* The work-items at both ends read nothing, and their elements would lie in pages that cannot be read. */
static void read_between_guards(void)
{
    enum { MARGIN = 100 };
    size_t page_bytes = (size_t)getpagesize(), items = page_bytes + MARGIN + MARGIN;
    unsigned char *pages = mmap(NULL, 3 * page_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    unsigned char *bytes = pages + page_bytes;
    assert_int_equal(mprotect(bytes, page_bytes, PROT_READ | PROT_WRITE), 0);
    for (size_t i = 0; i < page_bytes; i++)
        bytes[i] = (unsigned char)random_below(256);
    int *sums = clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER, items * sizeof *sums, 0);
    cl_kernel kernel = make_kernel("kernel void k(global int *sums, global const uchar *bytes, int count, int shift) {"
                                   "    int i = get_global_id(0) - shift, sum = 0;"
                                   "    if (i >= 0 && i < count) sum += bytes[i];"
                                   "    if (i >= 0 && i < count / 3) sum += bytes[3 * i];"
                                   "    if (i >= 0 && i < count / 4) sum += ((global const uint *)bytes)[i] >> 24;"
                                   "    sums[get_global_id(0)] = sum;"
                                   "}");
    int count = (int)page_bytes;
    assert_ok(clSetKernelArgSVMPointer(kernel, 0, sums));
    assert_ok(clSetKernelArgSVMPointer(kernel, 1, bytes));
    assert_ok(clSetKernelArg(kernel, 2, sizeof count, &count));
    for (int shift = MARGIN - 32; shift < MARGIN; shift++) {
        assert_ok(clSetKernelArg(kernel, 3, sizeof shift, &shift));
        launch(kernel, items);
        for (long i = -shift; i < (long)items - shift; i++) {
            int sum = i >= 0 && i < count ? bytes[i] : 0;
            sum += i >= 0 && i < count / 3 ? bytes[3 * i] : 0;
            sum += i >= 0 && i < count / 4 ? bytes[4 * i + 3] : 0;
            assert_int_equal(sums[i + shift], sum);
        }
    }
}

TEST(idle_work_items_touch_no_other_page)
{
    read_between_guards();
}

#ifdef __x86_64__
TEST(idle_work_items_touch_no_other_page_without_masks_for_bytes, "SOFTCL_CPU=avx2")
{
    read_between_guards();
}

TEST(idle_work_items_touch_no_other_page_without_any_masks, "SOFTCL_CPU=sse2")
{
    read_between_guards();
}
#endif

TEST(a_buffer_in_svm_is_that_memory_however_it_is_aligned, "SOFTCL_PROFILE=gpu")
{
    int *words = clSVMAlloc(context, 0, 2 * sizeof *words, 0);
    cl_mem buffer = make_buffer(CL_MEM_USE_HOST_PTR, sizeof *words, words + 1);
    assert_true(NUMBER(clGetMemObjectInfo, buffer, CL_MEM_USES_SVM_POINTER));
    launch_on(make_kernel("kernel void k(global int *p) { *p = 7; }"), buffer, 1);
    assert_ok(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, words, 2 * sizeof *words, 0, NULL, NULL));
    assert_int_equal(words[1], 7);
    assert_refused(0, "no fine-grained", clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER, 4, 0) != NULL);
}

TEST(an_allocation_that_makes_no_sense_gives_null_and_a_reason)
{
    assert_refused(0, "size (0)", clSVMAlloc(context, 0, 0, 0) != NULL);
    assert_refused(0, "size", clSVMAlloc(context, 0, SIZE_MAX, 0) != NULL);
    assert_refused(0, "alignment (24)", clSVMAlloc(context, 0, 4, 24) != NULL);
    assert_refused(0, "flags", clSVMAlloc(context, CL_MEM_SVM_ATOMICS, 4, 0) != NULL);
    assert_refused(0, "flags", clSVMAlloc(context, CL_MEM_IMMUTABLE_EXT, 4, 0) != NULL);
    assert_int_equal((uintptr_t)clSVMAlloc(context, 0, 4, 4096) % 4096, 0);
}

TEST(freed_memory_is_known_as_such_and_counts_no_longer, "SOFTCL_LIMITS=global_mem=4M")
{
    char *all = clSVMAlloc(context, 0, 4 << 20, 0);
    assert_refused(0, "what is left", clSVMAlloc(context, 0, 1, 0) != NULL);
    assert_refused(0, "no allocation", (clSVMFree(context, all + 1), 0));
    assert_ok(clEnqueueSVMFree(queue, 1, (void *[]){all}, NULL, NULL, 0, NULL, NULL));
    assert_ok(clFinish(queue));
    assert_refused(0, "already been freed", (clSVMFree(context, all), 0));
    assert_refused(CL_INVALID_VALUE, "has been freed", clEnqueueSVMMemFill(queue, all + 9, "", 1, 1, 0, NULL, NULL));
    for (int i = 0; i < 3000; i++) {
        void *pointer = clSVMAlloc(context, 0, 1 + random_below(i % 100 ? 1000 : 4 << 20), 0);
        assert_non_null(pointer);
        clSVMFree(context, pointer);
    }
}

#define USM_NUMBER(pointer, query)                                                                                     \
    (answer = 0,                                                                                                       \
     checked_answer(EXTENSION(clGetMemAllocInfoINTEL)(context, pointer, query, sizeof answer, &answer, NULL)))

TEST(usm_is_described_from_any_of_its_bytes)
{
    const cl_mem_properties_intel flags[] = {CL_MEM_ALLOC_FLAGS_INTEL, CL_MEM_ALLOC_WRITE_COMBINED_INTEL, 0};
    char *bytes = EXTENSION(clDeviceMemAllocINTEL)(context, device, flags, 100, 0, NULL);
    assert_int_equal(USM_NUMBER(bytes + 99, CL_MEM_ALLOC_TYPE_INTEL), CL_MEM_TYPE_DEVICE_INTEL);
    assert_int_equal(USM_NUMBER(bytes + 99, CL_MEM_ALLOC_BASE_PTR_INTEL), (uintptr_t)bytes);
    assert_int_equal(USM_NUMBER(bytes, CL_MEM_ALLOC_SIZE_INTEL), 100);
    assert_int_equal(USM_NUMBER(bytes, CL_MEM_ALLOC_DEVICE_INTEL), (uintptr_t)device);
    assert_int_equal(USM_NUMBER(bytes, CL_MEM_ALLOC_FLAGS_INTEL), CL_MEM_ALLOC_WRITE_COMBINED_INTEL);
    assert_int_equal(USM_NUMBER(bytes + 100, CL_MEM_ALLOC_TYPE_INTEL), CL_MEM_TYPE_UNKNOWN_INTEL);
    assert_ok(EXTENSION(clMemFreeINTEL)(context, bytes));
    assert_int_equal(USM_NUMBER(bytes, CL_MEM_ALLOC_TYPE_INTEL), CL_MEM_TYPE_UNKNOWN_INTEL);
    assert_refused(CL_INVALID_VALUE, "already", EXTENSION(clMemFreeINTEL)(context, bytes));

    const cl_mem_properties_intel placed[] = {CL_MEM_ALLOC_FLAGS_INTEL, CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL, 0};
    assert_refused(CL_INVALID_PROPERTY, "not as",
                   NOT_MADE(EXTENSION(clHostMemAllocINTEL)(context, placed, 4, 0, &status)));
    assert_refused(CL_INVALID_DEVICE, "NULL",
                   NOT_MADE(EXTENSION(clDeviceMemAllocINTEL)(context, NULL, NULL, 4, 0, &status)));
}

static void take_a_while(void *unused)
{
    (void)unused;
    usleep(20000);
}

TEST(a_blocking_free_waits_for_a_queue_that_was_released)
{
    char *bytes = EXTENSION(clHostMemAllocINTEL)(context, NULL, 6, 0, NULL), copy[7] = "";
    assert_ok(clEnqueueNativeKernel(queue, take_a_while, NULL, 0, 0, NULL, NULL, 0, NULL, NULL));
    assert_ok(EXTENSION(clEnqueueMemFillINTEL)(queue, bytes, "ab", 2, 6, 0, NULL, NULL));
    assert_ok(EXTENSION(clEnqueueMemsetINTEL)(queue, bytes + 2, '-', 1, 0, NULL, NULL));
    assert_ok(EXTENSION(clEnqueueMigrateMemINTEL)(queue, bytes, 6, CL_MIGRATE_MEM_OBJECT_HOST, 0, NULL, NULL));
    assert_ok(EXTENSION(clEnqueueMemAdviseINTEL)(queue, bytes, 6, 0, 0, NULL, NULL));
    assert_ok(EXTENSION(clEnqueueMemcpyINTEL)(queue, CL_FALSE, copy, bytes, 6, 0, NULL, NULL));
    assert_ok(clReleaseCommandQueue(queue));
    assert_ok(EXTENSION(clMemBlockingFreeINTEL)(context, bytes));
    assert_string_equal(copy, "ab-bab");
}

TEST(a_profile_without_shared_memory_refuses_it, "SOFTCL_PROFILE=minimal")
{
    assert_refused(0, "no shared virtual memory", clSVMAlloc(context, 0, 4, 0) != NULL);
    assert_refused(CL_INVALID_OPERATION, "no shared virtual memory", clEnqueueSVMUnmap(queue, &answer, 0, NULL, NULL));
    assert_null(clGetExtensionFunctionAddressForPlatform(platform, "clHostMemAllocINTEL"));
}

TEST(nothing_can_write_an_immutable_object)
{
    char bytes[256] = "constant";
    const cl_mem_flags flags = CL_MEM_IMMUTABLE_EXT | CL_MEM_COPY_HOST_PTR;
    cl_mem whole = make_buffer(flags, sizeof bytes, bytes), part = make_sub_buffer(whole, 0, 0, 16);
    cl_mem other = make_buffer(0, 16, NULL);
    assert_refused(CL_INVALID_OPERATION, "immutable",
                   clEnqueueWriteBuffer(queue, part, CL_TRUE, 0, 1, bytes, 0, NULL, NULL));
    assert_refused(CL_INVALID_OPERATION, "immutable", clEnqueueFillBuffer(queue, part, "", 1, 0, 1, 0, NULL, NULL));
    assert_refused(CL_INVALID_OPERATION, "immutable", clEnqueueCopyBuffer(queue, other, part, 0, 0, 1, 0, NULL, NULL));
    assert_refused(CL_INVALID_OPERATION, "immutable",
                   NOT_MADE(clEnqueueMapBuffer(queue, part, CL_TRUE, CL_MAP_WRITE, 0, 1, 0, NULL, NULL, &status)));
    assert_refused(CL_INVALID_VALUE, "contents",
                   NOT_MADE(clCreateBuffer(context, CL_MEM_IMMUTABLE_EXT, 4, NULL, &status)));
    assert_refused(CL_INVALID_VALUE, "exclude",
                   NOT_MADE(clCreateBuffer(context, flags | CL_MEM_READ_WRITE, 4, bytes, &status)));

    cl_kernel kernel = make_kernel("kernel void k(global char *out, global const char *in) { *out = in[3]; }");
    assert_refused(CL_INVALID_ARG_VALUE, "immutable", clSetKernelArg(kernel, 0, sizeof(cl_mem), (const void *)&part));
    assert_ok(clSetKernelArg(kernel, 1, sizeof(cl_mem), (const void *)&part));
    launch_on(kernel, other, 1);
    assert_int_equal(*(char *)map_buffer(other, CL_MAP_READ, 0, 1), 's');
}
