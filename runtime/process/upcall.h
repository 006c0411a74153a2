/* Lets a thread of the driver's have the application's thread that started it call dlopen in its place.
 *
 * The application may be inside dlopen itself, in a plug-in's constructor, where any other thread that called it would
 * wait for ever. So the starter stays and waits, until it is plain whether the compiler's library is needed.
 */
#pragma once

#include <stdbool.h>

/* As scl_thread_start, but returns only once the new thread has called one of the next two, as it must. */
bool scl_upcall_start_thread(const char *name, void *(*function)(void *), void *argument);

/* Lets the calling thread's starter go, if it has one. */
void scl_upcall_forgo(void);

/* Has the starter run function(argument) and then go. Without one, it runs here. */
void scl_upcall_run(void (*function)(void *), void *argument);
