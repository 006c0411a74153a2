// Uses the features of SYCL that reach the device in different ways, and compares each result with the host's. It
// prints the name of each feature that is wrong, and nothing else but what the kernels print.
#include <sycl/sycl.hpp>

#include <cmath>
#include <cstdio>
#include <numeric>
#include <vector>

namespace
{

constexpr int ITEMS = 384, WIDTH = 48;
const sycl::nd_range<1> TILES{ITEMS, WIDTH};
constexpr sycl::specialization_id<int> RADIX(10);
sycl::ext::oneapi::experimental::device_global<long> total;

int sample(int i)
{
    return (i * i + 7 * i) % 53 - 11;
}

// Runs `launch` on numbers in shared memory, and compares what it leaves there.
template <class T = int, class Launch, class Expected>
bool leaves(sycl::queue &queue, Launch launch, Expected expected, double error = 0)
{
    T *data = sycl::malloc_shared<T>(ITEMS, queue);
    for (int i = 0; i < ITEMS; i++)
        data[i] = sample(i);
    launch(data);
    queue.wait_and_throw();
    bool is_right = true;
    for (int i = 0; i < ITEMS; i++)
        is_right &= std::abs(double(data[i]) - expected(i)) <= error;
    sycl::free(data, queue);
    return is_right;
}

int sum_of(int first, int end)
{
    return first < end ? sample(first) + sum_of(first + 1, end) : 0;
}

bool accessors(sycl::queue &queue)
{
    auto launch = [&](int *data) {
        sycl::buffer<int, 3> box(data, sycl::range<3>(4, 8, 12));
        queue.submit([&](sycl::handler &handler) {
            sycl::accessor part(box, handler, sycl::range<3>(4, 8, 6), sycl::id<3>(0, 0, 6));
            handler.parallel_for(part.get_range(), [=](sycl::id<3> at) { part[at] += at[1]; });
        });
    };
    return leaves(queue, launch, [](int i) { return sample(i) + (i % 12 >= 6 ? i / 12 % 8 : 0); });
}

bool local_memory(sycl::queue &queue)
{
    auto launch = [&](int *data) {
        queue.submit([&](sycl::handler &handler) {
            sycl::local_accessor<int> ring(WIDTH, handler);
            handler.parallel_for(TILES, [=](sycl::nd_item<1> item) {
                ring[(item.get_local_id(0) + 1) % WIDTH] = data[item.get_global_id(0)];
                sycl::group_barrier(item.get_group());
                data[item.get_global_id(0)] = ring[item.get_local_id(0)];
            });
        });
    };
    return leaves(queue, launch, [](int i) { return sample(i % WIDTH ? i - 1 : i + WIDTH - 1); });
}

bool reduction(sycl::queue &queue)
{
    auto launch = [&](float *data) {
        queue.parallel_for(sycl::range<1>(ITEMS - 1), sycl::reduction(data, sycl::plus<float>()),
                           [=](sycl::id<1> i, auto &sum) { sum += data[i + 1]; });
    };
    return leaves<float>(queue, launch, [](int i) { return i ? sample(i) : sum_of(0, ITEMS); });
}

bool group_scan(sycl::queue &queue)
{
    auto launch = [&](int *data) {
        queue.parallel_for(TILES, [=](sycl::nd_item<1> item) {
            int &own = data[item.get_global_id(0)];
            own = sycl::exclusive_scan_over_group(item.get_group(), own, sycl::plus<int>());
        });
    };
    return leaves(queue, launch, [](int i) { return sum_of(i - i % WIDTH, i); });
}

bool sub_groups(sycl::queue &queue)
{
    auto launch = [&](int *data) {
        queue.parallel_for(TILES, [=](sycl::nd_item<1> item) [[sycl::reqd_sub_group_size(8)]] {
            int &own = data[item.get_global_id(0)];
            own = sycl::permute_group_by_xor(item.get_sub_group(), own, 5) -
                  sycl::reduce_over_group(item.get_sub_group(), own, sycl::plus<int>());
        });
    };
    return leaves(queue, launch, [](int i) { return sample(i ^ 5) - sum_of(i & ~7, (i | 7) + 1); });
}

bool hierarchy(sycl::queue &queue)
{
    auto launch = [&](int *data) {
        queue.submit([&](sycl::handler &handler) {
            handler.parallel_for_work_group(
                TILES.get_group_range(), TILES.get_local_range(), [=](sycl::group<1> group) {
                    int first = data[group.get_group_id(0) * WIDTH];
                    group.parallel_for_work_item([&](sycl::h_item<1> item) { data[item.get_global_id(0)] -= first; });
                });
        });
    };
    return leaves(queue, launch, [](int i) { return sample(i) - sample(i - i % WIDTH); });
}

bool atomics(sycl::queue &queue)
{
    auto launch = [&](double *data) {
        queue.parallel_for(sycl::range<1>(1000), [=](sycl::id<1> i) {
            sycl::atomic_ref<double, sycl::memory_order::relaxed, sycl::memory_scope::device>(data[i % 2]) += 0.25;
        });
    };
    return leaves<double>(queue, launch, [](int i) { return sample(i) + (i < 2 ? 125 : 0); });
}

bool mathematics(sycl::queue &queue)
{
    auto launch = [&](float *data) {
        queue.parallel_for(sycl::range<1>(ITEMS), [=](sycl::id<1> i) {
            data[i] = sycl::length(sycl::float2(data[i], 3)) + std::atan(data[i]) +
                      float(sycl::ext::oneapi::bfloat16(data[i])) + float(sycl::half(data[i]));
        });
    };
    return leaves<float>(
        queue, launch, [](int i) { return std::hypot(sample(i), 3) + std::atan(sample(i)) + 2 * sample(i); }, 1e-3);
}

bool specialisation(sycl::queue &queue)
{
    auto launch = [&](int *data) {
        queue.submit([&](sycl::handler &handler) {
            handler.set_specialization_constant<RADIX>(7);
            handler.parallel_for(sycl::range<1>(ITEMS), [=](sycl::item<1> i, sycl::kernel_handler known) {
                data[i] %= known.get_specialization_constant<RADIX>();
            });
        });
    };
    return leaves(queue, launch, [](int i) { return sample(i) % 7; });
}

bool device_global(sycl::queue &queue)
{
    long value = 1L << 40;
    queue.copy(&value, total);
    queue.single_task([] { total = total + 5; });
    queue.copy(total, &value).wait();
    return value == (1L << 40) + 5;
}

bool stream(sycl::queue &queue)
{
    queue.submit([&](sycl::handler &handler) {
        sycl::stream out(256, 64, handler);
        handler.single_task([=] { out << "from the device: " << 12 << sycl::endl; });
    });
    queue.wait_and_throw();
    return true; // test_sycl.py reads what it printed.
}

} // namespace

int main()
{
    sycl::queue queue(sycl::property::queue::in_order{});
    int status = 0;
#define TRY(feature) status |= !feature(queue) && std::puts(#feature " is wrong")
    TRY(accessors);
    TRY(local_memory);
    TRY(reduction);
    TRY(group_scan);
    TRY(sub_groups);
    TRY(hierarchy);
    TRY(atomics);
    TRY(mathematics);
    TRY(specialisation);
    TRY(device_global);
    TRY(stream);
    return status;
}
