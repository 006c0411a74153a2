/* Attaches the checker to the layers that it watches. They know it only by the observers that they declare. */
#pragma once

/* Does nothing unless SOFTCL_CHECK asks for a kind of bug. Call it once, before any context exists. */
void scl_observers_attach(void);
