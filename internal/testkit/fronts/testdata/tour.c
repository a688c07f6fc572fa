/* The zoo's tour in C. */
#include "check.h"

double zoo_read_flock(void);

static hindcast_client client;
static zoo_frame_info frame;
static char memory[1 << 18];
static hindcast_arena arena = {memory + 1, sizeof memory - 1, 0, 0};

/* Draws frames until a call on one makes something true. */
#define UNTIL(call, fact) \
	for (double end = seconds(CLOCK_MONOTONIC) + 60;; nap()) { \
		CHECK(seconds(CLOCK_MONOTONIC) < end); \
		arena.used = 0; \
		OK(zoo_frame(client, &frame)); \
		OK(call); \
		if (fact) break; \
	}

static bool is(hindcast_text text, const char *want) { return text.size == strlen(want) && strcmp(text.data, want) == 0; }

static void check_sample(const zoo_specimen *s) {
	const zoo_keywords *k = &s->keywords;
	CHECK(s->flag && s->i8 == INT8_MIN && s->i16 == INT16_MIN && s->i32 == INT32_MIN && s->i64 == INT64_MIN + 1 && s->count == -5000000000);
	CHECK(s->u8 == UINT8_MAX && s->u16 == UINT16_MAX && s->u32 == UINT32_MAX && s->u64 == UINT64_MAX - 1 && s->size == 5000000000);
	CHECK(s->f32 == 1.5 && s->f64 == -2.25 && s->stepped == 7.75 && is(s->label, "Zoë 🦓") && s->mood == 3 && s->wait == 3000000000);
	CHECK(s->target == 9223372036854775809u && s->who == 7 && s->flat.y == 2 && s->solid.z == 5 && s->heading == 90);
	CHECK(s->gaze.yaw == 180 && s->gaze.pitch == -45 && s->turn.w == 1 && s->matrix[0][1] == 2 && s->matrix[1][2] == -6);
	CHECK(is(s->names[0], "") && is(s->names[1], "8 bytes!") && s->inner.depth == 4);
	CHECK(s->bytes.count == 3 && s->bytes.items[1] == 255 && s->floats.items[1] == -8 && s->flags.items[1] && s->triples.items[1][2] == 6);
	CHECK(s->shelves.count == 2 && s->shelves.items[0].items.count == 0 && s->shelves.items[1].row == 2);
	CHECK(is(s->shelves.items[1].items.items[1].name, "fish") && s->shelves.items[1].items.items[1].amount == 99);
	CHECK(s->pair.first == -1 && s->pair.second == 9007199254740993 && s->client.text.bool_);
	CHECK(k->class_ == 1 && k->int_ == 2 && k->default_ == 3 && k->errno_ == 9 && k->to_string == 13 && k->url_2 == 18 && k->größe == 19);
}

static void check_values(void) {
	zoo_specimen_entity_list specimens;
	zoo_keeper_entity_optional keeper;
	zoo_hat_entity_optional hat;
	zoo_specimen_list echoes;
	zoo_zoo_stats stats;

	OK(zoo_stats_singleton_get(client, &arena, &stats));
	CHECK(is(stats.motto, "do not feed"));
	UNTIL(zoo_hat_owned_by(client, frame.me, &hat), hat.present);
	UNTIL(zoo_specimen_kind_all(client, &arena, &specimens), specimens.count == 1);
	check_sample(&specimens.items[0].value);
	OK(zoo_keeper_get(client, hat.value.parent, &arena, &keeper));
	CHECK(keeper.present && keeper.value.owner == frame.me && is(keeper.value.value.hero.name, "Ash") && keeper.value.value.hero.level == 4);
	OK(zoo_specimen_request_send(client, &specimens.items[0].value));
	UNTIL(zoo_specimen_message_all(client, &arena, &echoes), echoes.count == 1);
	check_sample(&echoes.items[0]);
	UNTIL(zoo_stats_singleton_get(client, &arena, &stats), stats.samples == 1);
}

static void check_input(void) {
	const zoo_controls controls = {{1, 0}, true, {false, false}, {"wave and more", 4}};
	const zoo_stow stow = {{{"hay", 3}, 9}};
	zoo_keeper_entity_optional keeper;
	const zoo_keeper *k = &keeper.value.value;
	zoo_stowed_occurrence_list events;
	zoo_uint8_list tiles;
	zoo_grid_region_list regions;
	zoo_voxel voxel;
	uint64_t key;

	OK(zoo_face(client, 90, -45));
	OK(zoo_report(client, &controls));
	OK(zoo_tap(client, ZOO_BUTTON_HOTBAR_1));
	UNTIL(zoo_keeper_owned_by(client, frame.me, &arena, &keeper), k->pos.x > 0.2);
	CHECK(k->fired == 1 && k->released == 0 && k->slots == 1 && is(k->emote, "wave") && k->aim.yaw == 90 && k->aim.pitch == -45);

	OK(zoo_stow_do(client, &stow));
	UNTIL(zoo_stowed_all(client, &arena, &events), events.count == 1);
	CHECK(events.items[0].value.amount == 9 && events.items[0].status == ZOO_EVENT_STATUS_PREDICTED && !events.items[0].was.present);
	key = events.items[0].key;
	UNTIL(zoo_stowed_verdicts(client, &arena, &events), events.count == 1);
	CHECK(events.items[0].key == key && events.items[0].value.amount == 10 && events.items[0].was.value.amount == 9);
	OK(zoo_uint8_grid_read(client, 32, 2, 2, 1, &arena, &tiles));
	OK(zoo_uint8_grid_regions(client, &arena, &regions));
	OK(zoo_voxel_grid_get(client, 1, 2, 5, &voxel));
	CHECK(tiles.count == 2 && tiles.items[1] == 9 && regions.items[0].from[0] == 32 && voxel.solid && voxel.height == -9);
}

static void check_transfer(void) {
	static uint8_t bytes[6000] = {[5999] = 7};
	const zoo_photo header = {{"lion", 4}};
	const zoo_uint8_list data = {bytes, sizeof bytes};
	zoo_photo_progress_list photos;
	uint64_t id;

	OK(zoo_photo_upload(client, &header, data, &id));
	UNTIL(zoo_photo_all(client, &arena, &photos), photos.count > 0 && photos.items[0].done && !photos.items[0].upload);
	CHECK(id != 0 && is(photos.items[0].header.title, "lion") && photos.items[0].data.count == sizeof bytes);
	CHECK(memcmp(photos.items[0].data.items, bytes, sizeof bytes) == 0);
}

static void check_errors(void) {
	const zoo_stow too_long = {{{"far too long", 12}, 0}}, too_many = {{{NULL, 0}, 100}}, null_text = {{{NULL, 3}, 0}};
	hindcast_arena small = {memory, 100, 0, 0};
	zoo_specimen_entity_list specimens;

	FAILS(HINDCAST_TOO_LONG, "Item.Name", zoo_stow_do(client, &too_long));
	FAILS(HINDCAST_OUT_OF_RANGE, "Item.Amount", zoo_stow_do(client, &too_many));
	FAILS(HINDCAST_BAD_ARGUMENT, "null", zoo_stow_do(client, &null_text));
	FAILS(HINDCAST_MISMATCH, "do not match", hindcast_into_value(ZOO_FINGERPRINT + 1, 0, 0, NULL, 0, NULL, 0));
	FAILS(HINDCAST_STALE_HANDLE, "closed", zoo_frame(client + 1, &frame));
	FAILS(HINDCAST_SHORT_BUFFER, "room for 0", zoo_frame(client, NULL));
	FAILS(HINDCAST_SHORT_BUFFER, "room for 0", zoo_specimen_kind_all(client, NULL, &specimens));
	FAILS(HINDCAST_SHORT_BUFFER, "room for 0", zoo_specimen_kind_all(client, &arena, NULL));
	memset(memory, 'x', 4096);
	FAILS(HINDCAST_SHORT_BUFFER, "room for", zoo_specimen_kind_all(client, &small, &specimens));
	CHECK(specimens.count == 0 && small.used == 0 && small.needed > 100 && memory[100] == 'x');
	small.size = small.needed;
	OK(zoo_specimen_kind_all(client, &small, &specimens));
	CHECK(memory[small.size] == 'x');
	check_sample(&specimens.items[0].value);
}

static double read_flock(void) {
	zoo_sheep_entity_list flock;
	double sum = 0;
	arena.used = 0;
	OK(zoo_sheep_all(client, &arena, &flock));
	for (size_t i = 0; i < flock.count; i++) {
		const zoo_sheep *sheep = &flock.items[i].value;
		sum += sheep->pos.x + (double)sheep->health + (double)sheep->name.size;
	}
	return sum;
}

static void lower(double *best, double (*read)(void)) {
	double start = seconds(CLOCK_THREAD_CPUTIME_ID), each;
	for (int i = 0; i < 20; i++) read();
	each = (seconds(CLOCK_THREAD_CPUTIME_ID) - start) * 1e6 / 20;
	if (each < *best) *best = each;
}

static void time_reads(void) {
	zoo_herd herd = {1000};
	zoo_sheep_entity_list flock;
	zoo_departure_list gone;
	size_t departures = 0;
	double ours = 1e9, in_go = 1e9;

	OK(zoo_herd_send(client, &herd));
	UNTIL(zoo_sheep_all(client, &arena, &flock), flock.count == 1000);
	CHECK(read_flock() == zoo_read_flock());
	for (int round = 0; round < 50; round++) {
		lower(&ours, read_flock);
		lower(&in_go, zoo_read_flock);
	}
	printf("1,000 entities: %.0f µs, and %.0f in Go: %.2f times\n", ours, in_go, ours / in_go);
	herd.count = 0;
	OK(zoo_herd_send(client, &herd));
	UNTIL(zoo_sheep_departures(client, &arena, &gone), (departures += gone.count) == 1000);
}

static void check_panic(void) {
	zoo_client_status status;
	OK(zoo_trip_do(client, NULL));
	for (int i = 0; i < 10000 && zoo_frame(client, &frame) == HINDCAST_OK; i++) nap();
	FAILS(HINDCAST_PANICKED, "nil pointer", zoo_frame(client, &frame));
	OK(zoo_status(client, &arena, &status));
	CHECK(status.state == ZOO_CLIENT_STATE_CLOSED && status.reason == ZOO_DISCONNECT_REASON_INTERNAL);
	OK(zoo_close(client));
	FAILS(HINDCAST_STALE_HANDLE, "closed", zoo_close(client));
}

int main(int argc, char **argv) {
	const zoo_hero hero = {{"Ash", 3}, 4};
	zoo_connect_options options = {0};

	options.server = hindcast_text_of(argv[argc - 1]);
	options.link = hindcast_text_of("rtt=50ms");
	OK(zoo_check());
	OK(zoo_connect(&options, &hero, &client));
	check_values();
	check_input();
	check_transfer();
	check_errors();
	time_reads();
	check_panic();

	/* The program must be able to end with a client open. */
	OK(zoo_connect(&options, NULL, &client));
	UNTIL(HINDCAST_OK, frame.state == ZOO_CLIENT_STATE_PLAYING);
	return 0;
}
