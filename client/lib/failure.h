#ifndef CLIENT_LIB_FAILURE_H
#define CLIENT_LIB_FAILURE_H

#include "util/macros.h"

/* Why a connection could not be made, or has ended. */
struct failure {
    bool lasting; /* trying again would not help */
    char cause[400];
};

/* Both give false, for the caller to return. The format may use %m. */
bool fail_for_now(struct failure *failure, const char *format, ...) PRINTF_LIKE(2, 3);
bool fail_for_good(struct failure *failure, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
