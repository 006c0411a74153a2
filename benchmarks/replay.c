/* Times 100 small kernels, enqueued one by one and replayed from a command buffer, each until they have finished. */
#include "benchmarks/host.h"

enum { KERNELS = 100, ITEMS = 64, ROUNDS = 5001 };

static int compare(const void *left, const void *right)
{
    return (*(const uint64_t *)left > *(const uint64_t *)right) - (*(const uint64_t *)left < *(const uint64_t *)right);
}

static double median_us(uint64_t *times_ns)
{
    qsort(times_ns, ROUNDS, sizeof *times_ns, compare);
    uint64_t median_ns = times_ns[ROUNDS / 2];
    return (double)median_ns / 1000;
}

#define EXTENSION(name) ((__typeof__(name) *)made(clGetExtensionFunctionAddressForPlatform(host.platform, #name)))

int main(void)
{
    struct host host = open_host();
    cl_kernel kernel = build_adder(host, 1);
    cl_mem buffer = make_zeros(host, ITEMS);
    const size_t items = ITEMS;
    check(clSetKernelArg(kernel, 0, sizeof(cl_mem), (const void *)&buffer));
    cl_command_buffer_khr commands = made(EXTENSION(clCreateCommandBufferKHR)(1, &host.queue, NULL, NULL));
    for (int i = 0; i < KERNELS; i++)
        check(EXTENSION(clCommandNDRangeKernelKHR)(commands, NULL, NULL, kernel, 1, NULL, &items, NULL, 0, NULL, NULL,
                                                   NULL));
    check(EXTENSION(clFinalizeCommandBufferKHR)(commands));
    __typeof__(clEnqueueCommandBufferKHR) *replay = EXTENSION(clEnqueueCommandBufferKHR);

    static uint64_t enqueued_ns[ROUNDS], replayed_ns[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        uint64_t start_ns = scl_clock_now_ns();
        for (int i = 0; i < KERNELS; i++)
            check(clEnqueueNDRangeKernel(host.queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
        check(clFinish(host.queue));
        uint64_t middle_ns = scl_clock_now_ns();
        check(replay(0, NULL, commands, 0, NULL, NULL));
        check(clFinish(host.queue));
        replayed_ns[round] = scl_clock_now_ns() - middle_ns;
        enqueued_ns[round] = middle_ns - start_ns;
    }
    check(first_word(host, buffer) != 2 * KERNELS * ROUNDS);
    double enqueued_us = median_us(enqueued_ns), replayed_us = median_us(replayed_ns);
    printf("enqueued %.1f us, replayed %.1f us, ratio %.2f\n", enqueued_us, replayed_us, replayed_us / enqueued_us);
    return 0;
}
