/* A doubly linked list whose links are members of its elements. Zeroed, a list is empty. */
#pragma once

#include <stddef.h>

struct scl_link {
    struct scl_link *previous, *next;
};

struct scl_list {
    struct scl_link *first, *last;
};

/* The `type` whose `member` is `link`, which is not NULL. */
#define SCL_ELEMENT(link, type, member) ((type *)((char *)(link) - offsetof(type, member)))

static inline void scl_list_append(struct scl_list *list, struct scl_link *link)
{
    *link = (struct scl_link){.previous = list->last};
    *(list->last ? &list->last->next : &list->first) = link;
    list->last = link;
}

static inline void scl_list_prepend(struct scl_list *list, struct scl_link *link)
{
    *link = (struct scl_link){.next = list->first};
    *(list->first ? &list->first->previous : &list->last) = link;
    list->first = link;
}

static inline void scl_list_remove(struct scl_list *list, struct scl_link *link)
{
    *(link->previous ? &link->previous->next : &list->first) = link->next;
    *(link->next ? &link->next->previous : &list->last) = link->previous;
}
