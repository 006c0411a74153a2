/* Keeps a list of each group's releases, under the launch state's lock. */
#include "runtime/check/kinds/race/publications.h"

#include <sys/param.h>

struct publication {
    struct scl_releases name;
    uint32_t time, barrier_time[SCL_RACE_MEMORIES], sub_group_time[SCL_RACE_MEMORIES];
    uint32_t local_id;
    uint8_t memories, reach; /* The first has a bit for each. */
};

/* Those of one group, oldest first. */
struct scl_publications {
    size_t count, capacity;
    struct publication list[];
};

/* Requires the launch state's lock. Returns NULL without memory. */
static struct publication *add_publication(struct scl_launch_state *launch, uint64_t group)
{
    struct scl_race_launch *race = scl_race_launch(launch);
    if (!race->publications)
        race->publications = (struct scl_publications **)calloc(launch->group_count, sizeof(struct scl_publications *));
    if (!race->publications)
        return NULL;
    struct scl_publications *all = race->publications[group];
    if (!all || all->count == all->capacity) {
        size_t count = all ? all->count : 0, capacity = 2 * count + 1;
        all = realloc(race->publications[group], sizeof *all + capacity * sizeof *all->list);
        if (!all)
            return NULL;
        all->count = count;
        all->capacity = capacity;
        race->publications[group] = all;
    }
    return &all->list[all->count++];
}

/* A run of atomic operations by one work-item shares the publication of the first. */
static struct publication *find_extensible(const struct scl_item_state *item, const struct publication *next)
{
    const struct scl_race_launch *race = scl_race_launch(item->thread->launch);
    struct scl_publications *all = race->publications ? race->publications[item->thread->group] : NULL;
    struct publication *last = all ? &all->list[all->count - 1] : NULL;
    return last && !scl_race_item(item)->has_new_accesses && last->local_id == next->local_id &&
                   last->reach == next->reach && last->memories == next->memories &&
                   !memcmp(last->barrier_time, next->barrier_time, sizeof next->barrier_time) &&
                   !memcmp(last->sub_group_time, next->sub_group_time, sizeof next->sub_group_time)
               ? last
               : NULL;
}

static void fold_times(uint32_t to[SCL_RACE_MEMORIES], const uint32_t from[SCL_RACE_SPACES])
{
    to[SCL_IN_LOCAL] = from[SCL_IN_LOCAL];
    to[SCL_IN_GLOBAL] = MAX(from[SCL_IN_GLOBAL], from[SCL_IN_IMAGE]);
}

struct scl_releases scl_publications_add(struct scl_item_state *item, uint32_t key, unsigned memories,
                                         enum scl_reach reach)
{
    struct scl_thread_state *thread = item->thread;
    struct scl_race_launch *race = scl_race_launch(thread->launch);
    struct scl_race_thread *group = scl_race_thread(thread);
    struct scl_race_item *own = scl_race_item(item);
    group->now += group->now < UINT32_MAX;
    struct publication next = {{key, (uint32_t)thread->group + 1, 0},
                               group->now,
                               .local_id = item->local_id,
                               .memories = (uint8_t)memories,
                               .reach = (uint8_t)reach};
    fold_times(next.barrier_time, group->barrier_time);
    fold_times(next.sub_group_time, own->sub_group_time);
    pthread_mutex_lock(&thread->launch->lock);
    struct publication *publication = find_extensible(item, &next);
    if (publication) {
        next.name = publication->name;
    } else {
        next.name.number = race->release_count += race->release_count < UINT32_MAX;
        publication = add_publication(thread->launch, thread->group);
    }
    if (publication)
        *publication = next;
    pthread_mutex_unlock(&thread->launch->lock);
    own->has_new_accesses = false;
    return next.name;
}

bool scl_publications_cover(const struct scl_stamped_access *access, uint64_t earlier, unsigned memory,
                            const struct scl_knowledge *known)
{
    struct scl_launch_state *launch = access->item->thread->launch;
    const struct scl_race_launch *race = scl_race_launch(launch);
    uint64_t id = scl_stamp_item(access, earlier), group = id >> launch->local_bits;
    uint64_t local_id = id - (group << launch->local_bits);
    uint32_t time = scl_stamp_time(access, earlier), newest = scl_knowledge_newest(known, (uint32_t)group + 1);
    if (!newest)
        return false;
    bool is_published = false;
    pthread_mutex_lock(&launch->lock);
    const struct scl_publications *all = race->publications ? race->publications[group] : NULL;
    size_t first = 0, count = all ? all->count : 0;
    for (size_t end = count; first < end;)
        if (all->list[(first + end) / 2].time <= time)
            first = (first + end) / 2 + 1;
        else
            end = (first + end) / 2;
    for (size_t i = first; i < count && all->list[i].name.number <= newest && !is_published; i++) {
        const struct publication *release = &all->list[i];
        bool follows = release->local_id == local_id || release->barrier_time[memory] > time ||
                       (release->sub_group_time[memory] > time &&
                        (release->local_id ^ local_id) < launch->given.info->sub_group_size);
        is_published = follows && release->memories >> memory & 1 && scl_knowledge_covers(known, release->name);
    }
    pthread_mutex_unlock(&launch->lock);
    return is_published;
}

void scl_publications_finish(struct scl_launch_state *launch)
{
    struct scl_race_launch *race = scl_race_launch(launch);
    for (uint64_t group = 0; race->publications && group < launch->group_count; group++)
        free(race->publications[group]);
    free((void *)race->publications);
}
