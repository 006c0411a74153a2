// Six kernels as SYCL programs commonly write them. `kernels [NAME...]` prints each one's best time, and fails if a
// result differs from the host's. docs/sycl.md has the figures.
#include <sycl/sycl.hpp>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <functional>
#include <numeric>
#include <string>
#include <vector>

namespace
{

constexpr double SECONDS = 1; // For which each kernel is repeated.

uint32_t noise(size_t i)
{
    uint32_t mixed = uint32_t(i) * 2654435761u;
    return (mixed ^ mixed >> 15) * 2246822519u >> 8;
}

// Shared memory that starts as small whole numbers, so that sums of them are exact in any order.
template <class T> struct Array {
    Array(sycl::queue &queue, size_t count, uint32_t limit = 1)
        : queue(queue), data(sycl::malloc_shared<T>(count, queue))
    {
        for (size_t i = 0; i < count; i++)
            data[i] = T(noise(i) % limit);
    }
    Array(const Array &) = delete;
    ~Array()
    {
        sycl::free(data, queue);
    }

    sycl::queue &queue;
    T *data;
};

struct Outcome {
    double milliseconds;
    bool is_right;
};

double best_milliseconds(sycl::queue &queue, const std::function<void()> &submit)
{
    using clock = std::chrono::steady_clock;
    submit();
    queue.wait_and_throw();
    std::chrono::duration<double> best{SECONDS};
    for (auto first = clock::now(), start = first; start - first < std::chrono::duration<double>(SECONDS);) {
        submit();
        queue.wait_and_throw();
        auto end = clock::now();
        best = std::min<std::chrono::duration<double>>(best, end - start);
        start = end;
    }
    return best.count() * 1000;
}

bool all(size_t count, const std::function<bool(size_t)> &is_right)
{
    for (size_t i = 0; i < count; i++)
        if (!is_right(i))
            return false;
    return true;
}

// The triad of STREAM.
Outcome stream(sycl::queue &queue)
{
    constexpr size_t count = 1 << 24;
    Array<float> sums(queue, count), bases(queue, count, 100), steps(queue, count, 7);
    float *a = sums.data, *b = bases.data, *c = steps.data, scale = 3;
    double time = best_milliseconds(queue, [&] {
        queue.parallel_for<class triad>(sycl::range<1>(count), [=](sycl::id<1> i) { a[i] = b[i] + scale * c[i]; });
    });
    return {time, all(count, [&](size_t i) { return a[i] == b[i] + scale * c[i]; })};
}

// A dot product, through sycl::reduction.
Outcome reduction(sycl::queue &queue)
{
    constexpr size_t count = 1 << 23;
    Array<float> first(queue, count, 2), second(queue, count, 3), total(queue, 1);
    float *x = first.data, *y = second.data;
    double time = best_milliseconds(queue, [&] {
        auto sum =
            sycl::reduction(total.data, sycl::plus<float>(), sycl::property::reduction::initialize_to_identity());
        queue.parallel_for<class dot>(sycl::range<1>(count), sum,
                                      [=](sycl::id<1> i, auto &part) { part += x[i] * y[i]; });
    });
    return {time, *total.data == std::inner_product(x, x + count, y, 0.0)};
}

// A product of matrices, in tiles of local memory.
Outcome product(sycl::queue &queue)
{
    constexpr size_t side = 512, tile = 16;
    Array<float> left(queue, side * side, 5), right(queue, side * side, 9), result(queue, side * side);
    float *a = left.data, *b = right.data, *c = result.data;
    double time = best_milliseconds(queue, [&] {
        queue.submit([&](sycl::handler &handler) {
            sycl::local_accessor<float, 2> rows({tile, tile}, handler), columns({tile, tile}, handler);
            handler.parallel_for<class tiled>(sycl::nd_range<2>({side, side}, {tile, tile}),
                                              [=](sycl::nd_item<2> item) {
                                                  size_t row = item.get_global_id(0), column = item.get_global_id(1);
                                                  size_t y = item.get_local_id(0), x = item.get_local_id(1);
                                                  float sum = 0;
                                                  for (size_t start = 0; start < side; start += tile) {
                                                      rows[y][x] = a[row * side + start + x];
                                                      columns[y][x] = b[(start + y) * side + column];
                                                      sycl::group_barrier(item.get_group());
                                                      for (size_t k = 0; k < tile; k++)
                                                          sum += rows[y][k] * columns[k][x];
                                                      sycl::group_barrier(item.get_group());
                                                  }
                                                  c[row * side + column] = sum;
                                              });
        });
    });
    return {time, all(side * side, [&](size_t i) {
                float sum = 0;
                for (size_t k = 0; k < side; k++)
                    sum += a[i / side * side + k] * b[k * side + i % side];
                return c[i] == sum;
            })};
}

// Five points with a clamped border, through buffers and accessors.
Outcome stencil(sycl::queue &queue)
{
    constexpr int side = 2048;
    Array<float> values(queue, side * side, 100);
    sycl::buffer<float, 2> before(values.data, sycl::range<2>(side, side)), after(sycl::range<2>(side, side));
    auto blur = [](int y, int x, auto at) {
        return 0.5f * at(y, x) + 0.125f * (at(sycl::max(y - 1, 0), x) + at(sycl::min(y + 1, side - 1), x) +
                                           at(y, sycl::max(x - 1, 0)) + at(y, sycl::min(x + 1, side - 1)));
    };
    double time = best_milliseconds(queue, [&] {
        queue.submit([&](sycl::handler &handler) {
            sycl::accessor in(before, handler, sycl::read_only);
            sycl::accessor out(after, handler, sycl::write_only, sycl::no_init);
            handler.parallel_for<class smooth>(after.get_range(), [=](sycl::id<2> cell) {
                out[cell] = blur(cell[0], cell[1], [&](int y, int x) { return in[y][x]; });
            });
        });
    });
    sycl::host_accessor in(before, sycl::read_only), out(after, sycl::read_only);
    return {time, all(side * side, [&](size_t i) {
                return out[i / side][i % side] == blur(i / side, i % side, [&](int y, int x) { return in[y][x]; });
            })};
}

// A prefix sum of each group's items: sub-groups scan their own, and then add the totals of those before them.
Outcome scan(sycl::queue &queue)
{
    constexpr size_t count = 1 << 22, group = 256, lanes = 16;
    Array<int> input(queue, count, 100), output(queue, count);
    int *in = input.data, *out = output.data;
    double time = best_milliseconds(queue, [&] {
        queue.submit([&](sycl::handler &handler) {
            sycl::local_accessor<int> totals(group / lanes, handler);
            auto kernel = [=](sycl::nd_item<1> item) [[sycl::reqd_sub_group_size(lanes)]] {
                sycl::sub_group own = item.get_sub_group();
                size_t lane = own.get_local_linear_id(), number = own.get_group_linear_id();
                int sum = sycl::inclusive_scan_over_group(own, in[item.get_global_id(0)], sycl::plus<int>());
                if (lane == lanes - 1)
                    totals[number] = sum;
                sycl::group_barrier(item.get_group());
                if (number == 0)
                    totals[lane] = sycl::exclusive_scan_over_group(own, totals[lane], sycl::plus<int>());
                sycl::group_barrier(item.get_group());
                out[item.get_global_id(0)] = sum + totals[number];
            };
            handler.parallel_for<class prefix>(sycl::nd_range<1>(count, group), kernel);
        });
    });
    return {time, all(count, [&](size_t i) { return out[i] == in[i] + (i % group ? out[i - 1] : 0); })};
}

template <sycl::memory_scope scope, sycl::access::address_space space>
using counter = sycl::atomic_ref<unsigned, sycl::memory_order::relaxed, scope, space>;

// Each group counts bytes in local memory, and then adds its counts to the result.
Outcome histogram(sycl::queue &queue)
{
    constexpr size_t count = 1 << 23, bin_count = 256, each = 32;
    Array<uint8_t> input(queue, count, bin_count);
    Array<unsigned> output(queue, bin_count);
    uint8_t *bytes = input.data;
    unsigned *bins = output.data;
    double time = best_milliseconds(queue, [&] {
        std::fill(bins, bins + bin_count, 0);
        queue.submit([&](sycl::handler &handler) {
            sycl::local_accessor<unsigned> own(bin_count, handler);
            handler.parallel_for<class tally>(sycl::nd_range<1>(count / each, bin_count), [=](sycl::nd_item<1> item) {
                using sycl::memory_scope, sycl::access::address_space;
                size_t me = item.get_local_id(0), first = item.get_group(0) * bin_count * each + me;
                own[me] = 0;
                sycl::group_barrier(item.get_group());
                for (size_t i = 0; i < each; i++)
                    counter<memory_scope::work_group, address_space::local_space>(own[bytes[first + i * bin_count]])++;
                sycl::group_barrier(item.get_group());
                counter<memory_scope::device, address_space::global_space>(bins[me]).fetch_add(own[me]);
            });
        });
    });
    std::vector<unsigned> expected(bin_count);
    for (size_t i = 0; i < count; i++)
        expected[bytes[i]]++;
    return {time, std::equal(expected.begin(), expected.end(), bins)};
}

} // namespace

int main(int argc, char **argv)
{
    const std::pair<std::string, Outcome (*)(sycl::queue &)> kernels[] = {
        {"stream", stream},   {"reduction", reduction}, {"product", product},
        {"stencil", stencil}, {"scan", scan},           {"histogram", histogram}};
    sycl::queue queue(sycl::property::queue::in_order{});
    std::printf("%s\n", queue.get_device().get_platform().get_info<sycl::info::platform::name>().c_str());
    int status = 0;
    for (const auto &[name, run] : kernels) {
        if (argc > 1 && std::find(argv + 1, argv + argc, name) == argv + argc)
            continue;
        Outcome outcome = run(queue);
        std::printf("%-10s %8.3f ms%s\n", name.c_str(), outcome.milliseconds, outcome.is_right ? "" : "  WRONG");
        status |= !outcome.is_right;
    }
    return status;
}
