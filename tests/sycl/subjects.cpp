// Kernels with planted bugs, and one to stop in. test_sycl.py finds their lines by the marks in the comments.
#include <sycl/sycl.hpp>

#include <string>

struct Range {
    int low;
    float high;
};

enum class Side { left, right };

static void overrun(sycl::queue &queue, size_t count)
{
    int *values = sycl::malloc_shared<int>(count, queue);
    queue.parallel_for<class shift>(sycl::range<1>(count), [=](sycl::id<1> at) {
        values[at[0] + 1] = 7; // overrun
    });
}

static void accessor(sycl::queue &queue)
{
    sycl::buffer<float> buffer(64);
    queue.submit([&](sycl::handler &handler) {
        sycl::accessor cells(buffer, handler, sycl::write_only, sycl::no_init);
        handler.parallel_for<class spread>(sycl::range<1>(64), [=](sycl::id<1> at) {
            cells[2 * at[0]] = 1; // accessor
        });
    });
}

static void atomic(sycl::queue &queue)
{
    int *bins = sycl::malloc_shared<int>(4, queue);
    queue.fill(bins, 0, 4).wait();
    queue.parallel_for<class count>(sycl::range<1>(5), [=](sycl::id<1> at) {
        sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device> bin(bins[at]);
        bin.fetch_add(1); // atomic
    });
}

static void race(sycl::queue &queue)
{
    int *out = sycl::malloc_shared<int>(32, queue);
    queue.submit([&](sycl::handler &handler) {
        sycl::local_accessor<int> tile(32, handler);
        handler.parallel_for<class mirror>(sycl::nd_range<1>(32, 32), [=](sycl::nd_item<1> item) {
            int me = item.get_local_id(0);
            tile[me] = me;           // race
            out[me] = tile[31 - me]; // rival
        });
    });
}

static void array(sycl::queue &queue)
{
    int *out = sycl::malloc_shared<int>(8, queue);
    queue.parallel_for<class look_up>(sycl::range<1>(8), [=](sycl::id<1> at) {
        int table[4] = {2, 3, 5, int(at[0])};
        out[at] = table[at[0] % 5]; // array
    });
}

static void variables(sycl::queue &queue, int factor)
{
    int *data = sycl::malloc_shared<int>(8, queue);
    for (int i = 0; i < 8; i++)
        data[i] = 10 * i;
    queue.parallel_for<class weigh>(sycl::range<1>(8), [=](sycl::id<1> at) {
        int digits[3] = {4, data[at], 6};
        Range range{data[at] + 1, 2.5f};
        Side side = at[0] % 2 ? Side::right : Side::left;
        int product = digits[data[at] % 3] * factor;
        data[at] = product + range.low + int(side); // variables
    });
}

int main(int, char **argv)
{
    sycl::queue queue;
    std::string name = argv[1];
    if (name == "overrun")
        overrun(queue, std::stoul(argv[2]));
    else if (name == "accessor")
        accessor(queue);
    else if (name == "atomic")
        atomic(queue);
    else if (name == "race")
        race(queue);
    else if (name == "array")
        array(queue);
    else
        variables(queue, std::stoi(argv[2]));
    queue.wait();
}
