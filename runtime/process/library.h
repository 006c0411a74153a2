/* Finds a symbol without the dynamic loader's lock, which dlsym takes, and which the application holds for as long as
 * a plug-in's constructor runs. */
#pragma once

/* `library` is from dlopen. Returns the function that it defines by this name, or NULL. */
void *scl_library_find(void *library, const char *name);
