/* Joins and leaves a match 1,000 times, from threads that come and go, and checks that nothing grows. */
#include "check.h"

#include <dirent.h>
#include <pthread.h>

long zoo_live_bytes(void);
long zoo_goroutines(void);

enum { THREADS = 4, CLIENTS = 5, WARM_UP = 200, MEASURED = 1000 };

static zoo_connect_options options;

static void *visit(void *unused) {
	hindcast_client clients[CLIENTS];
	double end = seconds(CLOCK_MONOTONIC) + 60;
	for (int i = 0; i < CLIENTS; i++) OK(zoo_connect(&options, NULL, &clients[i]));
	for (int i = 0; i < CLIENTS; i++) {
		zoo_frame_info frame;
		do {
			nap();
			OK(zoo_frame(clients[i], &frame));
			CHECK(frame.state != ZOO_CLIENT_STATE_CLOSED && seconds(CLOCK_MONOTONIC) < end);
		} while (frame.state != ZOO_CLIENT_STATE_PLAYING);
		OK(zoo_close(clients[i]));
	}
	return unused;
}

static long status_of(const char *format) {
	char line[256];
	long value = 0;
	FILE *file = fopen("/proc/self/status", "r");
	CHECK(file);
	while (fgets(line, sizeof line, file)) sscanf(line, format, &value);
	fclose(file);
	return value;
}

static long open_files(void) {
	long count = 0;
	DIR *folder = opendir("/proc/self/fd");
	CHECK(folder);
	while (readdir(folder)) count++;
	closedir(folder);
	return count;
}

typedef struct { long live_kb, resident_kb, threads, goroutines, files; } usage;

static usage after(int visits) {
	usage u;
	for (int done = 0; done < visits; done += THREADS * CLIENTS) {
		pthread_t threads[THREADS];
		for (int i = 0; i < THREADS; i++) CHECK(pthread_create(&threads[i], NULL, visit, NULL) == 0);
		for (int i = 0; i < THREADS; i++) CHECK(pthread_join(threads[i], NULL) == 0);
	}
	u.live_kb = zoo_live_bytes() / 1024;
	u.resident_kb = status_of("VmRSS: %ld");
	u.threads = status_of("Threads: %ld");
	u.goroutines = zoo_goroutines();
	u.files = open_files();
	printf("after %d more: %ld kB live, %ld kB resident, %ld threads, %ld goroutines, %ld files\n",
	       visits, u.live_kb, u.resident_kb, u.threads, u.goroutines, u.files);
	return u;
}

int main(int argc, char **argv) {
	usage first, last;
	options.server = hindcast_text_of(argv[argc - 1]);
	first = after(WARM_UP);
	last = after(MEASURED);
	CHECK(last.goroutines == first.goroutines && last.files == first.files);
	/* Go adds a thread whenever more are in system calls at once than ever before, which a busy machine can cause. */
	CHECK(last.live_kb < first.live_kb + 200 && last.resident_kb < first.resident_kb + 16384 && last.threads <= first.threads + 8);
	return 0;
}
