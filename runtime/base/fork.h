/* What a module does around a fork of the application. runtime/startup/fork.c lists them all, and calls them. */
#pragma once

/* As for pthread_atfork. Each may be NULL. */
struct scl_fork_handlers {
    void (*prepare)(void);
    void (*in_parent)(void);
    void (*in_child)(void);
};
