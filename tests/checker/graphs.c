/* Random graphs of commands, each with all the dependencies that it needs and then with one dropped.
 *
 * The model keeps each command's cells, and a row of booleans for all that precedes it. A graph runs in a process of
 * its own, whose status says whether the checker found a race. An argument gives the number of seeds.
 */
#include "tests/checker/host/support.h"

#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { COMMAND_COUNT = 24, MOST_NODES = 512, MOST_WAITS = 64, CHECKER_STATUS = 66 };

/* Two buffers and one allocation of SVM, whose cells are numbered through. */
enum { CELL_COUNT = 128, PART_CELL = 64, SVM_MEMORY = 2, ALL_CELLS = 3 * CELL_COUNT, CELL_BYTES = sizeof(int) };

struct node {
    size_t queue;
    cl_event event;
    bool reads[ALL_CELLS], writes[ALL_CELLS], follows[MOST_NODES];
};

static struct node nodes[MOST_NODES];
static size_t node_count;
static bool is_known[MOST_NODES]; /* To the host. */
static cl_command_queue queues[4];
static size_t barriers[4]; /* One more than the node, or 0. */
static cl_mem buffers[2], parts[2];
static int *shared;
static unsigned long state;

static size_t random_below(size_t limit)
{
    state = state * 6364136223846793005UL + 1442695040888963407UL;
    return (state >> 33) % limit;
}

static void join(bool *row, size_t earlier)
{
    row[earlier] = true;
    for (size_t i = 0; i < earlier; i++)
        row[i] |= nodes[earlier].follows[i];
}

/* What a command is told to wait for. */
struct waits {
    size_t nodes[MOST_WAITS];
    cl_uint count;
};

static void order(bool *row, size_t on, const struct waits *waits, bool follows_all)
{
    for (size_t i = 0; i < node_count; i++)
        if (is_known[i] || i + 1 == barriers[on] || (nodes[i].queue == on && (follows_all || on < 2)))
            join(row, i);
    for (cl_uint i = 0; i < waits->count; i++)
        join(row, waits->nodes[i]);
}

static struct node *add_node(size_t on, const struct waits *waits, bool follows_all)
{
    REQUIRE(node_count < MOST_NODES);
    nodes[node_count].queue = on;
    order(nodes[node_count].follows, on, waits, follows_all);
    return &nodes[node_count++];
}

/* Waits for one node, or with SIZE_MAX for the whole queue. Returns the new node. */
static size_t mark(size_t on, size_t earlier, bool is_barrier)
{
    bool has_list = earlier != SIZE_MAX;
    struct node *node = add_node(on, &(struct waits){{earlier}, has_list}, !has_list);
    OK((is_barrier ? clEnqueueBarrierWithWaitList : clEnqueueMarkerWithWaitList)(
        queues[on], has_list, has_list ? &nodes[earlier].event : NULL, &node->event));
    barriers[on] = is_barrier ? node_count : barriers[on];
    return node_count - 1;
}

static size_t pass_semaphore(size_t earlier, size_t on)
{
    cl_semaphore_khr semaphore = new_semaphore();
    struct node *signal = add_node(nodes[earlier].queue, &(struct waits){{earlier}, 1}, false);
    OK(EXTENSION(clEnqueueSignalSemaphoresKHR)(queues[signal->queue], 1, &semaphore, NULL, 1, &nodes[earlier].event,
                                               &signal->event));
    struct node *wait = add_node(on, &(struct waits){{node_count - 1}, 1}, false);
    OK(EXTENSION(clEnqueueWaitSemaphoresKHR)(queues[on], 1, &semaphore, NULL, 0, NULL, &wait->event));
    return node_count - 1;
}

static void wait_on_host(size_t earlier)
{
    size_t way = random_below(4), on = nodes[earlier].queue;
    if (way == 0)
        OK(clWaitForEvents(1, &nodes[earlier].event));
    else if (way == 1)
        poll_until_complete(nodes[earlier].event);
    else if (way == 2)
        await_callback(nodes[earlier].event);
    else
        OK(clFinish(queues[on]));
    for (size_t i = 0; i < node_count; i++)
        if (i == earlier || (way == 3 && nodes[i].queue == on))
            join(is_known, i);
}

/* Orders the next command after an earlier one. `*gated` is one to wait for only once the command is enqueued. */
static void depend(size_t on, size_t earlier, struct waits *waits, size_t *gated)
{
    size_t way = random_below(10);
    if (way == 0)
        wait_on_host(earlier);
    else if (way == 1)
        mark(on, nodes[earlier].queue == on ? SIZE_MAX : earlier, true);
    else if (way == 2 && *gated == SIZE_MAX)
        *gated = earlier;
    else
        waits->nodes[waits->count++] = way == 3   ? mark(nodes[earlier].queue, SIZE_MAX, false)
                                       : way == 4 ? pass_semaphore(earlier, on)
                                                  : earlier;
}

/* It writes `count` cells of one memory, each a step from the last, and unless it fills, reads as many of another. */
struct command {
    enum { FILL, COPY, LAUNCH, REPLAY } kind;
    size_t count;
    struct end {
        size_t memory, first, step;
    } to, from;
};

static struct end choose_end(size_t memory, size_t count, bool has_steps)
{
    size_t step = has_steps ? 1 + random_below(3) : 1;
    return (struct end){memory, random_below(CELL_COUNT - (count - 1) * step), step};
}

static struct command choose_command(struct node *cells)
{
    struct command command = {.kind = random_below(4), .count = 1 + random_below(24)};
    size_t count = command.kind == COPY ? SVM_MEMORY : SVM_MEMORY + 1, to = random_below(count);
    command.to = choose_end(to, command.count, command.kind != FILL);
    command.from = choose_end((to + 1 + random_below(count - 1)) % count, command.count, true);
    for (size_t i = 0; i < command.count; i++) {
        cells->writes[command.to.memory * CELL_COUNT + command.to.first + i * command.to.step] = true;
        cells->reads[command.from.memory * CELL_COUNT + command.from.first + i * command.from.step] =
            command.kind != FILL;
    }
    return command;
}

/* Goes through the sub-buffer where it can. */
static void *handle_of(struct end *end)
{
    if (end->memory == SVM_MEMORY)
        return shared;
    bool is_in_part = end->first >= PART_CELL;
    end->first -= is_in_part ? PART_CELL : 0;
    return (is_in_part ? parts : buffers)[end->memory];
}

static cl_int enqueue(struct command command, cl_command_queue on, cl_uint count, const cl_event *list, cl_event *event)
{
    void *to = handle_of(&command.to), *from = handle_of(&command.from);
    size_t offset = command.to.first * CELL_BYTES, bytes = command.count * CELL_BYTES;
    if (command.kind == FILL)
        return to == shared ? clEnqueueSVMMemFill(on, shared + command.to.first, "", 1, bytes, count, list, event)
                            : clEnqueueFillBuffer(on, to, "", 1, offset, bytes, count, list, event);
    if (command.kind == COPY)
        return clEnqueueCopyBufferRect(on, from, to, (size_t[3]){command.from.first * CELL_BYTES}, (size_t[3]){offset},
                                       (size_t[]){CELL_BYTES, command.count, 1}, command.from.step * CELL_BYTES, 0,
                                       command.to.step * CELL_BYTES, 0, count, list, event);
    cl_kernel kernel = prepare("stride", 2, to, from);
    const cl_int4 at = {{(int)command.to.first, (int)command.to.step, (int)command.from.first, (int)command.from.step}};
    OK(clSetKernelArg(kernel, 2, sizeof at, &at));
    if (command.kind == LAUNCH)
        return clEnqueueNDRangeKernel(on, kernel, 1, NULL, &command.count, NULL, count, list, event);
    cl_command_buffer_khr commands = new_command_buffer(on);
    OK(EXTENSION(clCommandNDRangeKernelKHR)(commands, NULL, NULL, kernel, 1, NULL, &command.count, NULL, 0, NULL, NULL,
                                            NULL));
    OK(EXTENSION(clFinalizeCommandBufferKHR)(commands));
    return EXTENSION(clEnqueueCommandBufferKHR)(0, NULL, commands, count, list, event);
}

static bool conflict(const struct node *a, const struct node *b)
{
    for (size_t i = 0; i < ALL_CELLS; i++)
        if ((a->writes[i] && (b->reads[i] || b->writes[i])) || (a->reads[i] && b->writes[i]))
            return true;
    return false;
}

/* What the model says of a graph. */
struct verdict {
    size_t dependency_count;
    bool has_race;
};

static void add_command(struct verdict *verdict, size_t dropped)
{
    struct node cells = {0};
    struct command command = choose_command(&cells);
    struct waits waits = {0};
    size_t on = random_below(4), gated = SIZE_MAX;
    for (size_t i = node_count; i-- > 0;) {
        bool row[MOST_NODES] = {0};
        order(row, on, &waits, false);
        if (gated != SIZE_MAX)
            join(row, gated);
        if (!row[i] && conflict(&cells, &nodes[i]) && verdict->dependency_count++ != dropped)
            depend(on, i, &waits, &gated);
    }
    cl_event list[MOST_WAITS + 1];
    cl_uint count = 0;
    for (; count < waits.count; count++)
        list[count] = nodes[waits.nodes[count]].event;
    if (gated != SIZE_MAX)
        list[count++] = new_user_event();
    struct node *node = add_node(on, &waits, false);
    memcpy(node->reads, cells.reads, sizeof cells.reads);
    memcpy(node->writes, cells.writes, sizeof cells.writes);
    OK(enqueue(command, queues[on], count, count ? list : NULL, &node->event));
    if (gated != SIZE_MAX) {
        OK(clWaitForEvents(1, &nodes[gated].event));
        OK(clSetUserEventStatus(list[count - 1], CL_COMPLETE));
        join(is_known, gated);
        join(node->follows, gated);
    }
    for (size_t i = 0; i + 1 < node_count; i++)
        verdict->has_race |= !node->follows[i] && conflict(node, &nodes[i]);
}

static void run_graph(struct verdict *verdict, size_t dropped)
{
    open_device();
    queues[0] = queue;
    queues[1] = other;
    queues[2] = loose;
    queues[3] = clCreateCommandQueue(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
    for (size_t i = 0; i < 2; i++) {
        buffers[i] = new_buffer(0, (size_t)CELL_COUNT * CELL_BYTES, NULL);
        parts[i] = new_sub_buffer(buffers[i], (size_t)PART_CELL * CELL_BYTES, (size_t)PART_CELL * CELL_BYTES);
    }
    shared = new_svm(0);
    for (size_t i = 0; i < COMMAND_COUNT; i++) {
        add_command(verdict, dropped);
        if (random_below(2))
            OK(clFlush(queues[random_below(4)]));
    }
    OK(clFinish(queues[3]));
    OK(clReleaseCommandQueue(queues[3]));
    for (size_t i = 0; i < node_count; i++)
        *new_event() = nodes[i].event;
    close_device();
}

/* The checker agrees if it gives errors of that kind alone, and only when the model has a race. */
static struct verdict judge(unsigned long seed, size_t dropped)
{
    static char text[1 << 16];
    struct verdict *verdict = mmap(NULL, sizeof *verdict, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    int log = memfd_create("reports", 0), status;
    pid_t child = fork();
    if (child == 0) {
        dup2(log, STDERR_FILENO);
        state = seed;
        run_graph(verdict, dropped);
        exit(0);
    }
    REQUIRE(waitpid(child, &status, 0) == child);
    ssize_t bytes = pread(log, text, sizeof text - 1, 0);
    REQUIRE(bytes >= 0 && close(log) == 0);
    text[bytes] = '\0';
    bool agrees = WIFEXITED(status) && WEXITSTATUS(status) == (verdict->has_race ? CHECKER_STATUS : 0);
    for (const char *error = text; (error = strstr(error, ": error: ")); error++)
        agrees &= strstr(error, "[command-race]\n") == strchr(error, '\n') - strlen("[command-race]");
    if (!agrees)
        fprintf(stderr, "%sseed %lu, without dependency %zd: the status is %#x\n", text, seed, dropped, status);
    REQUIRE(agrees);
    struct verdict result = *verdict;
    munmap(verdict, sizeof *verdict);
    return result;
}

int main(int argc, char **argv)
{
    unsigned long seed_count = argc > 1 ? strtoul(argv[1], NULL, 10) : 100, race_count = 0;
    /* After one report, the children need not each read the debug information. */
    open_device();
    REQUIRE(clEnqueueFillBuffer(queue, NULL, "", 1, 0, 1, ALONE) == CL_INVALID_MEM_OBJECT);
    close_device();
    for (unsigned long seed = 1; seed <= seed_count; seed++) {
        struct verdict whole = judge(seed, SIZE_MAX);
        REQUIRE(!whole.has_race && whole.dependency_count > 0);
        state = ~seed;
        race_count += judge(seed, random_below(whole.dependency_count)).has_race;
    }
    printf("%lu of %lu graphs race without a dependency\n", race_count, seed_count);
    REQUIRE(race_count > seed_count / 2);
    return 0;
}
