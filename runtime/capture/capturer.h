/* Saves launches for `softcl capture` and `softcl check --capture`. */
#pragma once

/* Sets scl_launch_capturer, if one of those commands has started the process. Call it once, as the platform is made. */
void scl_capturer_attach(void);
