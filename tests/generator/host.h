/* As much of OpenCL C as gotos.py writes, for the host's compiler. Each work-item of a group is a coroutine. */
#include <stdlib.h>
#include <ucontext.h>

#define kernel
#define global
#define local static
#define CLK_LOCAL_MEM_FENCE 1

typedef unsigned uint;

enum { MOST_ITEMS = 128, SUB_GROUP_SIZE = 16, STACK_BYTES = 1 << 16 };

struct rendezvous {
    uint arrived, passed;
};

static struct {
    void (*function)(uint *);
    uint *data;
    uint size, group, item, ended;
    ucontext_t scheduler, items[MOST_ITEMS];
    struct rendezvous whole, sub_groups[MOST_ITEMS / SUB_GROUP_SIZE];
    uint words[MOST_ITEMS];
} host;

#define get_local_id(dimension) host.item
#define get_local_size(dimension) host.size
#define get_group_id(dimension) host.group
#define get_global_id(dimension) (host.group * host.size + host.item)
#define get_sub_group_id() (host.item / SUB_GROUP_SIZE)
#define FIRST_LANE (host.item - host.item % SUB_GROUP_SIZE)
#define LANES (host.size - FIRST_LANE < SUB_GROUP_SIZE ? host.size - FIRST_LANE : SUB_GROUP_SIZE)

static void take_turns(void)
{
    swapcontext(&host.items[host.item], &host.scheduler);
}

static void meet(struct rendezvous *place, uint count)
{
    uint passed = place->passed;
    if (++place->arrived == count)
        *place = (struct rendezvous){0, passed + 1};
    while (place->passed == passed)
        take_turns();
}

#define barrier(flags) meet(&host.whole, host.size)

static uint sum_words(uint word, struct rendezvous *place, uint first, uint count)
{
    uint sum = 0;
    host.words[host.item] = word;
    meet(place, count);
    for (uint i = first; i < first + count; i++)
        sum += host.words[i];
    meet(place, count);
    return sum;
}

#define work_group_reduce_add(word) sum_words(word, &host.whole, 0, host.size)
#define sub_group_reduce_add(word) sum_words(word, &host.sub_groups[get_sub_group_id()], FIRST_LANE, LANES)
#define sub_group_broadcast(word, lane) sub_group_reduce_add(host.item == FIRST_LANE + (lane) ? (word) : 0)
#define sub_group_any(truth) (sub_group_reduce_add((truth) != 0) != 0)

static void run_item(void)
{
    host.function(host.data);
    for (host.ended++;;)
        take_turns();
}

void launch(void (*function)(uint *), uint *data, uint groups, uint size)
{
    static char stacks[MOST_ITEMS][STACK_BYTES];
    host.function = function;
    host.data = data;
    host.size = size;
    for (host.group = 0; host.group < groups; host.group++) {
        for (uint i = 0; i < size; i++) {
            getcontext(&host.items[i]);
            host.items[i].uc_stack = (stack_t){.ss_sp = stacks[i], .ss_size = STACK_BYTES};
            makecontext(&host.items[i], run_item, 0);
        }
        for (host.ended = host.item = 0; host.ended < size; host.item = (host.item + 1) % size)
            swapcontext(&host.scheduler, &host.items[host.item]);
    }
}
