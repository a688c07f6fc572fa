/* What the tests in C share. */
#define _POSIX_C_SOURCE 200809L

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "zoo.h"

#define CHECK(fact) \
	do { \
		if (!(fact)) { \
			fprintf(stderr, "line %d: %s is false; the last error is: %s\n", __LINE__, #fact, hindcast_error()); \
			exit(1); \
		} \
	} while (0)
#define OK(call) CHECK((call) == HINDCAST_OK)
#define FAILS(code, words, call) CHECK((call) == (code) && strstr(hindcast_error(), words))

static inline double seconds(clockid_t clock) {
	struct timespec now;
	clock_gettime(clock, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static inline void nap(void) {
	const struct timespec pause = {0, 5000000};
	nanosleep(&pause, NULL);
}
