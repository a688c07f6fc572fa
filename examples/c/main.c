/*
 * A player in C for the game that "hindcast new duel" writes. It flies in circles and shoots at the
 * nearest ship, until it has landed three hits or its time is up. docs/front-ends.md says how to build it.
 *
 *     player [SERVER [LINK [SECONDS]]]
 */
#define _POSIX_C_SOURCE 199309L

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "duel.h"

static hindcast_client client;
static char memory[1 << 16];
static hindcast_arena arena = {memory, sizeof memory, 0, 0};

/* What this frame shows. */
static duel_frame_info frame;
static duel_player_entity_list ships;

static double flown;
static int shots, hits;

static void must(hindcast_code code) {
	if (code == HINDCAST_OK) return;
	fprintf(stderr, "%s\n", hindcast_error());
	exit(1);
}

/* Waits as a display would, and reads the next frame. */
static void next_frame(void) {
	const struct timespec pause = {0, 16000000};
	duel_client_status status;
	duel_shot_occurrence_list fired;
	duel_hit_occurrence_list verdicts;

	nanosleep(&pause, NULL);
	arena.used = 0;
	must(duel_frame(client, &frame));
	if (frame.state == DUEL_CLIENT_STATE_CLOSED) {
		must(duel_status(client, &arena, &status));
		fprintf(stderr, "%s\n", status.message.data);
		exit(1);
	}
	must(duel_player_all(client, &arena, &ships));
	must(duel_shot_all(client, &arena, &fired));
	must(duel_hit_verdicts(client, &arena, &verdicts));
	for (size_t i = 0; i < fired.count; i++) shots += fired.items[i].value.by == frame.me;
	for (size_t i = 0; i < verdicts.count; i++) hits += verdicts.items[i].status == DUEL_EVENT_STATUS_CONFIRMED;
}

static double seconds(void) { return frame.now * frame.dt; }

static double distance(duel_vec2 a, duel_vec2 b) { return hypot(a.x - b.x, a.y - b.y); }

static duel_player_entity_optional my_ship(void) {
	duel_player_entity_optional mine;
	must(duel_player_owned_by(client, frame.me, &arena, &mine));
	return mine;
}

static void steer(duel_vec2 here) {
	duel_controls controls = {{cos(2 * seconds()), sin(2 * seconds())}, true};
	double nearest = INFINITY;
	for (size_t i = 0; i < ships.count; i++) {
		const duel_player_entity *ship = &ships.items[i];
		duel_vec2 there = ship->value.pos;
		if (ship->owner == frame.me || ship->value.health == 0 || distance(here, there) >= nearest) continue;
		nearest = distance(here, there);
		must(duel_face(client, atan2(there.y - here.y, there.x - here.x) * 180 / acos(-1), 0));
	}
	must(duel_report(client, &controls));
}

static void print_results(void) {
	duel_client_stats stats;
	must(duel_stats(client, &arena, &stats));
	printf("flew %.1f m, fired %d shots, landed %d hits, with %" PRId64 " corrections at %.0f ms\n",
	       flown, shots, hits, stats.corrections, stats.round_trip_ms);
	for (size_t i = 0; i < ships.count; i++) {
		const duel_player_entity *ship = &ships.items[i];
		printf("ship %" PRIu64 " of %" PRIu32 " at %.17g %.17g facing %.17g health %" PRId64 " name %s\n", ship->id, ship->owner,
		       ship->value.pos.x, ship->value.pos.y, ship->value.aim.yaw, ship->value.health, ship->value.name.data);
	}
}

int main(int argc, char **argv) {
	duel_connect_options options = {0};
	const duel_controls nothing = {{0, 0}, false};
	duel_vec2 here;
	double end;

	options.server = hindcast_text_of(argc > 1 ? argv[1] : NULL);
	options.link = hindcast_text_of(argc > 2 ? argv[2] : NULL);
	options.name = hindcast_text_of("C");
	must(duel_connect(&options, &client));
	do next_frame(); while (!my_ship().present);

	here = my_ship().value.value.pos;
	for (end = seconds() + (argc > 3 ? atof(argv[3]) : 30); seconds() < end && hits < 3; next_frame()) {
		duel_vec2 before = here;
		here = my_ship().value.value.pos;
		flown += distance(before, here);
		steer(here);
	}

	must(duel_report(client, &nothing));
	for (end = seconds() + 2; seconds() < end;) next_frame();
	print_results();
	must(duel_close(client));
	return 0;
}
