/* Gives up all privilege for good, as a helper does before it handles strangers' bytes. */
#ifndef BASE_PRIVILEGE_H
#define BASE_PRIVILEGE_H

#include <stdbool.h>

/* Root becomes the user nobody. Any other user stays, but can gain nothing by an exec. */
bool privilege_drop(void);

#endif
