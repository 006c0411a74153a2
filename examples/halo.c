/* Heat spreading over a plate that MPI divides into strips, one for each rank and its OpenCL device.
 *
 *     mpirun -n 2 --bind-to core softcl run -- build/examples/halo
 *
 * In each step a rank trades its edge rows with its neighbours while the device works on the rest of its strip.
 */
#define CL_TARGET_OPENCL_VERSION 200
#include <CL/cl.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WIDTH = 512, STRIP_ROWS = 128, STEPS = 200 };

/* A strip has a row above and below it, the halo, that holds its neighbours' edges. Heat is in whole units, so that
 * the result does not depend on how the plate is divided. */
static const char *source =
    "kernel void step(global int *next, global const int *now, int width)\n"
    "{\n"
    "    int i = get_global_id(1) * width + get_global_id(0);\n"
    "    next[i] = (4 * now[i] + now[i - 1] + now[i + 1] + now[i - width] + now[i + width]) / 8;\n"
    "}\n";

typedef cl_int row[WIDTH];

struct rank {
    int number, count;
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    cl_kernel kernel;
    row *now, *next; /* Shared with the device, so MPI can use them as they are. */
};

static void check(cl_int status, const char *what)
{
    if (status != CL_SUCCESS) {
        fprintf(stderr, "halo: %s failed with %d\n", what, status);
        MPI_Abort(MPI_COMM_WORLD, 1);
        exit(1);
    }
}

static row *allocate_strip(cl_context context)
{
    size_t bytes = (STRIP_ROWS + 2) * sizeof(row);
    row *strip = clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER, bytes, 0);
    check(!strip, "allocating fine-grained shared memory");
    return memset(strip, 0, bytes);
}

static void open_device(struct rank *rank)
{
    cl_platform_id platform;
    cl_int status;
    check(clGetPlatformIDs(1, &platform, NULL), "finding a platform");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 1, &rank->device, NULL), "finding a device");
    rank->context = clCreateContext(NULL, 1, &rank->device, NULL, NULL, &status);
    check(status, "making a context");
    rank->queue = clCreateCommandQueueWithProperties(rank->context, rank->device, NULL, &status);
    check(status, "making a queue");
    cl_program program = clCreateProgramWithSource(rank->context, 1, &source, NULL, NULL);
    check(clBuildProgram(program, 0, NULL, "", NULL, NULL), "building");
    rank->kernel = clCreateKernel(program, "step", NULL);
    clReleaseProgram(program);
    check(clSetKernelArg(rank->kernel, 2, sizeof(cl_int), &(cl_int){WIDTH}), "setting the width");
    rank->now = allocate_strip(rank->context);
    rank->next = allocate_strip(rank->context);
}

static void close_device(const struct rank *rank)
{
    clSVMFree(rank->context, rank->now);
    clSVMFree(rank->context, rank->next);
    clReleaseKernel(rank->kernel);
    clReleaseCommandQueue(rank->queue);
    clReleaseContext(rank->context);
}

/* Fills the inside of `count` rows, the first of which is row `first` of the plate. */
static void heat(row *rows, int first, int count)
{
    for (int y = 0; y < count; y++)
        for (int x = 1; x < WIDTH - 1; x++)
            rows[y][x] = ((first + y) / 48 + x / 48) % 2 << 20;
}

static void enqueue_rows(const struct rank *rank, size_t first, size_t count)
{
    check(clEnqueueNDRangeKernel(rank->queue, rank->kernel, 2, (size_t[]){1, first}, (size_t[]){WIDTH - 2, count}, NULL,
                                 0, NULL, NULL),
          "launching");
}

static void trade_edges(const struct rank *rank)
{
    int above = rank->number > 0 ? rank->number - 1 : MPI_PROC_NULL;
    int below = rank->number + 1 < rank->count ? rank->number + 1 : MPI_PROC_NULL;
    MPI_Sendrecv(rank->now[1], WIDTH, MPI_INT, above, 0, rank->now[STRIP_ROWS + 1], WIDTH, MPI_INT, below, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv(rank->now[STRIP_ROWS], WIDTH, MPI_INT, below, 1, rank->now[0], WIDTH, MPI_INT, above, 1,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void step(struct rank *rank)
{
    check(clSetKernelArgSVMPointer(rank->kernel, 0, rank->next), "setting a strip");
    check(clSetKernelArgSVMPointer(rank->kernel, 1, rank->now), "setting a strip");
    enqueue_rows(rank, 2, STRIP_ROWS - 2);
    check(clFlush(rank->queue), "flushing");
    trade_edges(rank);
    enqueue_rows(rank, 1, 1);
    enqueue_rows(rank, STRIP_ROWS, 1);
    check(clFinish(rank->queue), "finishing");
    row *old = rank->now;
    rank->now = rank->next;
    rank->next = old;
}

/* Works out the whole plate in plain C, and compares this rank's strip with it. */
static int is_right(const struct rank *rank)
{
    int rows = rank->count * STRIP_ROWS;
    row *plates = calloc(2 * ((size_t)rows + 2), sizeof(row));
    check(!plates, "allocating");
    row *now = plates, *next = plates + rows + 2;
    heat(now + 1, 0, rows);
    for (int i = 0; i < STEPS; i++) {
        for (int y = 1; y <= rows; y++)
            for (int x = 1; x < WIDTH - 1; x++)
                next[y][x] = (4 * now[y][x] + now[y][x - 1] + now[y][x + 1] + now[y - 1][x] + now[y + 1][x]) / 8;
        row *old = now;
        now = next;
        next = old;
    }
    int same = memcmp(now[1 + rank->number * STRIP_ROWS], rank->now[1], STRIP_ROWS * sizeof(row)) == 0;
    free(plates);
    return same;
}

int main(int argc, char **argv)
{
    struct rank rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank.number);
    MPI_Comm_size(MPI_COMM_WORLD, &rank.count);
    open_device(&rank);
    heat(rank.now + 1, rank.number * STRIP_ROWS, STRIP_ROWS);
    for (int i = 0; i < STEPS; i++)
        step(&rank);

    cl_uint units;
    check(clGetDeviceInfo(rank.device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL), "asking the device");
    int right = is_right(&rank);
    printf("rank %d of %d: %u compute units, and its strip is %s\n", rank.number, rank.count, units,
           right ? "right" : "WRONG");
    close_device(&rank);
    MPI_Finalize();
    return !right;
}
