/* Finds the cycles with several entries, and gives each a header (see dispatch.c).
 *
 * Work-items in lockstep wait for each other at the end of each trip. So in a cycle with barriers, a trip is made to
 * lead from one barrier to the next, whatever paths they take in between. Sub-group functions get the same.
 *
 * LLVM 22's fix-irreducible knows nothing of that, and leaves invalid IR for nested cycles.
 */
#include "compiler/ir/reducible.h"

#include "compiler/bridge/ir.h"
#include "compiler/ir/dispatch.h"
#include "compiler/ir/emit.h"
#include "compiler/ir/primitive.h"

/* Each level costs a pass over its blocks and a phi for each live value. Cycles that lie deeper share one header. */
enum { MOST_NESTED_DISPATCHES = 4 };

enum rendezvous { MEETS_NOBODY, MEETS_SUB_GROUP, MEETS_GROUP };

struct node {
    LLVMBasicBlockRef block;
    enum rendezvous rendezvous;
    struct region *region; /* The smallest known to hold every cycle through it that is still to be looked at. */
    struct node *next;     /* In the region. */
    unsigned position;     /* In reverse postorder. */
    unsigned edges_followed;
    struct region *searched_in;
    bool is_entry;
    bool is_cut; /* The edges into it lead through the header. */
};

/* Some blocks, in reverse postorder. */
struct region {
    struct node *first, **end;
    unsigned count, depth;
    struct region *next_pending;
};

struct graph {
    struct scl_unit *unit;
    bool as_written;
    struct scl_map nodes; /* Blocks that cannot be reached have none. */
    struct region *pending;
    struct scl_values variables; /* Stand in for values until a level of cycles is done. */
};

static struct node *add_node(struct graph *graph, LLVMBasicBlockRef block)
{
    struct node *node = SCL_NEW(graph->unit, struct node, 1);
    node->block = block;
    scl_map_set(graph->unit, &graph->nodes, block, node);
    return node;
}

static struct region *create_region(struct graph *graph, unsigned depth)
{
    struct region *region = SCL_NEW(graph->unit, struct region, 1);
    *region = (struct region){.end = &region->first, .depth = depth};
    return region;
}

static void append(struct region *region, struct node *node)
{
    node->region = region;
    node->next = NULL;
    *region->end = node;
    region->end = &node->next;
    region->count++;
}

static struct node *successor(const struct graph *graph, const struct node *node, unsigned index)
{
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(node->block);
    return index < LLVMGetNumSuccessors(branch) ? scl_map_get(&graph->nodes, LLVMGetSuccessor(branch, index)) : NULL;
}

/* NULL for a use of a block that is no edge that can be taken. */
static struct node *predecessor(const struct graph *graph, LLVMUseRef use)
{
    LLVMValueRef branch = LLVMIsATerminatorInst(LLVMGetUser(use));
    return branch ? scl_map_get(&graph->nodes, LLVMGetInstructionParent(branch)) : NULL;
}

static struct node **sort_in_reverse_postorder(struct graph *graph, struct region *region)
{
    struct node **order = SCL_NEW(graph->unit, struct node *, region->count);
    struct node **stack = SCL_NEW(graph->unit, struct node *, region->count);
    unsigned left = region->count, depth = 0;
    for (struct node *root = region->first; root; root = root->next) {
        for (struct node *found = root; found || depth;) {
            if (found && found->region == region && found->searched_in != region) {
                found->searched_in = region;
                found->edges_followed = 0;
                stack[depth++] = found;
            }
            if (!depth)
                break;
            struct node *top = stack[depth - 1];
            found = successor(graph, top, top->edges_followed++);
            if (!found)
                order[top->position = --left] = stack[--depth];
        }
    }
    return order;
}

/* Kosaraju's search for strongly connected components. Each becomes a region that is pending. */
static void find_cycles(struct graph *graph, struct region *region)
{
    struct node **order = sort_in_reverse_postorder(graph, region);
    struct node **stack = SCL_NEW(graph->unit, struct node *, region->count);
    for (unsigned i = 0; i < region->count; i++) {
        if (order[i]->region != region) {
            append(order[i]->region, order[i]);
            continue;
        }
        struct region *component = create_region(graph, region->depth);
        unsigned depth = 0, found = 0;
        append(component, stack[depth++] = order[i]);
        while (depth) {
            const struct node *node = stack[--depth];
            SCL_EACH_USE (use, LLVMBasicBlockAsValue(node->block)) {
                struct node *from = predecessor(graph, use);
                if (from && from->region == region) {
                    from->region = component;
                    stack[depth++] = from;
                    found++;
                }
            }
        }
        if (found) {
            component->next_pending = graph->pending;
            graph->pending = component;
        }
    }
}

static unsigned mark_entries(const struct graph *graph, struct region *cycle)
{
    unsigned count = 0;
    for (struct node *node = cycle->first; node; node = node->next) {
        node->is_entry = false;
        SCL_EACH_USE (use, LLVMBasicBlockAsValue(node->block)) {
            const struct node *from = predecessor(graph, use);
            node->is_entry |= from && from->region != cycle;
        }
        count += node->is_entry;
    }
    return count;
}

static unsigned count_edges_back_to(const struct graph *graph, const struct node *node)
{
    unsigned count = 0;
    SCL_EACH_USE (use, LLVMBasicBlockAsValue(node->block)) {
        const struct node *from = predecessor(graph, use);
        count += from && from->region == node->region && from->position >= node->position;
    }
    return count;
}

/* Whether a trip of a loop can get back to its header without passing every rendezvous. */
static bool can_skip_rendezvous(const struct graph *graph, const struct region *loop, enum rendezvous rendezvous)
{
    unsigned reach = 0;
    for (struct node *node = loop->first; node; node = node->next) {
        if (node->rendezvous == rendezvous && reach > node->position)
            return true;
        const struct node *to;
        for (unsigned i = 0; (to = successor(graph, node, i)); i++)
            if (to->region == loop && (to->is_entry || to->position > reach))
                reach = to->is_entry ? UINT32_MAX : to->position;
    }
    return false;
}

/* Leads the edges into the cycle's entries from outside, and all those into its cut blocks, through a new header. */
static void add_dispatch(struct graph *graph, const struct region *cycle, enum rendezvous rendezvous)
{
    struct scl_cycle described = {.blocks = SCL_NEW(graph->unit, struct scl_cycle_block, cycle->count)};
    for (const struct node *node = cycle->first; node; node = node->next)
        described.blocks[described.count++] = (struct scl_cycle_block){
            node->block, node->is_entry, node->is_cut, .waits_first = rendezvous && node->is_cut && node->is_entry};
    struct scl_values added = scl_dispatch_add(graph->unit, &described, &graph->variables);
    for (unsigned i = 0; i < added.count; i++)
        add_node(graph, LLVMValueAsBasicBlock(added.items[i]));
}

/* Gives the cycle one header, and looks for the cycles that do not pass that. */
static void make_loop(struct graph *graph, struct region *cycle)
{
    enum rendezvous rendezvous = MEETS_NOBODY;
    for (struct node *node = cycle->first; node; node = node->next) {
        rendezvous = node->rendezvous > rendezvous ? node->rendezvous : rendezvous;
    }
    bool dispatches = mark_entries(graph, cycle) > 1 ||
                      (rendezvous && graph->as_written && count_edges_back_to(graph, cycle->first) > 1 &&
                       can_skip_rendezvous(graph, cycle, rendezvous));
    for (struct node *node = cycle->first; node; node = node->next) {
        if (dispatches && rendezvous)
            node->is_cut = node->rendezvous == rendezvous;
        else
            node->is_cut = node->is_entry ||
                           (dispatches && cycle->depth >= MOST_NESTED_DISPATCHES && count_edges_back_to(graph, node));
    }
    if (dispatches)
        add_dispatch(graph, cycle, rendezvous);

    struct region *body = create_region(graph, cycle->depth + dispatches);
    for (struct node *node = cycle->first, *next; node; node = next) {
        next = node->next;
        if (!node->is_cut)
            append(body, node);
    }
    find_cycles(graph, body);
}

static enum rendezvous rendezvous_in(LLVMBasicBlockRef block)
{
    enum rendezvous rendezvous = MEETS_NOBODY;
    SCL_EACH_IN_BLOCK (instruction, block) {
        if (scl_primitive_is(instruction, SCL_PRIMITIVE_BARRIER))
            return MEETS_GROUP;
        if (scl_inspect_is_convergence(instruction))
            rendezvous = MEETS_SUB_GROUP;
    }
    return rendezvous;
}

void scl_reducible_make(struct scl_unit *unit, LLVMValueRef function, bool as_written)
{
    struct graph graph = {.unit = unit, .as_written = as_written};
    struct region *all = create_region(&graph, 0);
    append(all, add_node(&graph, LLVMGetEntryBasicBlock(function)));
    for (struct node *node = all->first; node; node = node->next) {
        node->rendezvous = rendezvous_in(node->block);
        LLVMValueRef branch = LLVMGetBasicBlockTerminator(node->block);
        for (unsigned i = 0; i < LLVMGetNumSuccessors(branch); i++)
            if (!successor(&graph, node, i))
                append(all, add_node(&graph, LLVMGetSuccessor(branch, i)));
    }
    find_cycles(&graph, all);
    while (graph.pending) {
        struct region *level = graph.pending;
        graph.pending = NULL;
        for (struct region *cycle = level; cycle; cycle = cycle->next_pending)
            make_loop(&graph, cycle);
        if (graph.variables.count)
            scl_ir_promote_variables(graph.variables.items, graph.variables.count);
        graph.variables.count = 0;
    }
}
