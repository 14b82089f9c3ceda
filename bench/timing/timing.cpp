// Times whole frames and most public calls through the C ABI, in thread CPU time on one thread.
//
//   timing LEVEL [--only TEXT] [--sizes 50,200] [--frames 600] [--lockstep] [--write-level FILE]
//
// This host uses only the header of release 0.1, so one binary runs on that library and on any later one.
// `bench/against-0.1` builds it, and reads the line that it prints for each measurement. Times are milliseconds.
//
// LEVEL is a baked .level, or a mesh. With a mesh, importing and baking are timed too. `--write-level` stores the level
// and times nothing. `--only` keeps the sections whose name has TEXT: level, step/stroll, step/chase, step/battle,
// step/battle-all, calls/200-real, calls/4000-real and calls/100k-objects.
//
// The host is Z-up, left-handed and in centimetres. Nobody dies, so a crowd keeps its size.

#include <time.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <map>
#include <random>
#include <sstream>
#include <string>
#include <vector>

#include "populace.h"

#define OK(call) ((call) == POP_OK ? (void)0 : (fprintf(stderr, "%s: %s\n", #call, pop_last_error()), exit(1)))

using Vec = std::array<float, 3>;
using std::string;
using std::vector;

constexpr float M = 100, DT = 1.0f / 60;
static bool lockstep;
static std::mt19937 rng(1);

static float uniform() { return (rng() >> 8) / float(1 << 24); }
static float apart(const Vec &a, const Vec &b) { return std::hypot(a[0] - b[0], a[1] - b[1]); }
static void put(float *to, const Vec &from) { std::copy(from.begin(), from.end(), to); }
template <class T> static T blank() { T value; POP_INIT(value); return value; }
template <class T, class F> static pop_column column(const vector<T> &rows, F T::*field) {
    return {rows.empty() ? nullptr : &(rows[0].*field), sizeof(T)};
}

// ---- Measuring ----

static double now() {
    timespec t;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &t);
    return t.tv_sec * 1e3 + t.tv_nsec / 1e6;
}

struct Samples {
    vector<double> ms;
    template <class F> void time(F work) { double start = now(); work(); ms.push_back(now() - start); }
    void print(const string &section, const string &what, const string &note = "") {
        if (ms.empty()) return;
        std::sort(ms.begin(), ms.end());
        double sum = 0;
        for (double one : ms) sum += one;
        printf("%-19s %-40s n=%-5zu mean=%-9.4f p50=%-9.4f p99=%-9.4f max=%-9.4f %s\n", section.c_str(), what.c_str(), ms.size(),
               sum / ms.size(), ms[ms.size() / 2], ms[ms.size() * 99 / 100], ms.back(), note.c_str());
        fflush(stdout);
    }
};

template <class F> static void measure(const string &section, const string &what, int times, F work) {
    Samples samples;
    for (int i = 0; i < times; i++) samples.time([&] { work(i); });
    samples.print(section, what);
}

// Milliseconds for each phase of the last step, from the profiler callbacks.
static std::map<const char *, double> phases;
static struct { const char *name; double start; } phase;
static int zone_depth;

static pop_host unreal_host() {
    auto host = blank<pop_host>();
    host.up = POP_UP_Z, host.left_handed = 1, host.units_per_metre = M, host.threads = 1;
    host.zone_begin = [](void *, const char *name) -> uint64_t {
        if (++zone_depth == 2) phase = {name, now()};
        return 0;
    };
    host.zone_end = [](void *, uint64_t) {
        if (zone_depth-- == 2) phases[phase.name] += now() - phase.start;
    };
    return host;
}
static const pop_host host = unreal_host();

static string dearest(const std::map<const char *, double> &of, double scale) {
    auto top = std::max_element(of.begin(), of.end(), [](auto &a, auto &b) { return a.second < b.second; });
    char text[96] = "";
    if (top != of.end()) snprintf(text, sizeof text, "%s:%.2f", top->first, top->second * scale);
    return text;
}

// ---- The level ----

struct Map {
    pop_level *level = nullptr;
    vector<Vec> spots;  // Points spread evenly over the largest island of the navmesh.
    Vec middle{};

    Vec anywhere() const { return spots[rng() % spots.size()]; }
    Vec around(const Vec &centre, float least, float most) const {
        for (int tries = 0; tries < 20000; tries++) {
            Vec spot = anywhere();
            if (apart(spot, centre) >= least && apart(spot, centre) <= most) return spot;
        }
        return anywhere();
    }
};

static pop_level *open_level(const string &path, bool report) {
    pop_level *level;
    auto once = [&](const char *what, auto work) { report ? measure("level", what, 1, work) : work(0); };
    if (path.size() > 6 && path.substr(path.size() - 6) == ".level") {
        std::ifstream file(path, std::ios::binary);
        string bytes(std::istreambuf_iterator<char>(file), {});
        once("level_from_bytes", [&](int) { OK(pop_level_from_bytes(bytes.data(), bytes.size(), &level)); });
        return level;
    }
    pop_geometry *geometry;
    pop_level_builder *builder;
    OK(pop_geometry_create(&geometry));
    once("geometry_import", [&](int) { OK(pop_geometry_import(geometry, path.c_str(), 1, POP_UP_Y, 0)); });
    once("bake_run", [&](int) { OK(pop_bake_run(geometry, nullptr, nullptr, nullptr, nullptr, &builder)); });
    once("level_builder_build", [&](int) { OK(pop_level_builder_build(builder, nullptr, nullptr, nullptr, &level)); });
    pop_level_builder_destroy(builder), pop_geometry_destroy(geometry);
    return level;
}

static int write_level(pop_level *level, const string &path) {
    pop_bytes bytes;
    OK(pop_level_to_bytes(level, &bytes));
    std::ofstream file(path, std::ios::binary);
    file.write(reinterpret_cast<const char *>(bytes.data), bytes.length);
    file.close();
    pop_bytes_free(&bytes);
    pop_level_destroy(level);
    if (!file) fprintf(stderr, "cannot write %s\n", path.c_str());
    return file ? 0 : 1;
}

static Map survey(pop_level *level) {
    struct Triangle { Vec a, b, c; float area; };
    using Islands = std::map<uint32_t, vector<Triangle>>;
    Islands islands;
    pop_world *tools;
    OK(pop_world_for_tools(&host, level, &tools));
    auto gather = [](void *user, const pop_polygon *polygon) {
        auto at = [&](uint32_t i) { const float *p = polygon->corners + 3 * i; return Vec{p[0], p[1], p[2]}; };
        for (uint32_t i = 2; i < polygon->corner_count; i++) {
            Vec a = at(0), b = at(i - 1), c = at(i);
            float area = std::abs((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])) / 2;
            (*static_cast<Islands *>(user))[polygon->island].push_back({a, b, c, area});
        }
    };
    OK(pop_world_polygons(tools, Vec{}.data(), 16000 * M, gather, &islands));
    OK(pop_world_destroy(tools));
    auto area_of = [](auto &island) { double sum = 0; for (auto &t : island.second) sum += t.area; return sum; };
    auto &largest = *std::max_element(islands.begin(), islands.end(), [&](auto &a, auto &b) { return area_of(a) < area_of(b); });
    vector<double> weights;
    for (auto &t : largest.second) weights.push_back(t.area);
    std::discrete_distribution<size_t> pick(weights.begin(), weights.end());
    Map map{level};
    Vec mean{};
    for (int i = 0; i < 200000; i++) {
        auto &t = largest.second[pick(rng)];
        float u = uniform(), v = uniform();
        if (u + v > 1) u = 1 - u, v = 1 - v;
        Vec spot;
        for (int k = 0; k < 3; k++) spot[k] = t.a[k] + u * (t.b[k] - t.a[k]) + v * (t.c[k] - t.a[k]), mean[k] += spot[k] / 200000;
        map.spots.push_back(spot);
    }
    map.middle = *std::min_element(map.spots.begin(), map.spots.end(), [&](auto &a, auto &b) { return apart(a, mean) < apart(b, mean); });
    auto counts = blank<pop_level_counts>();
    OK(pop_level_count(level, &counts));
    printf("# %u nodes, %u tiles, %.0f m2 in the largest island\n", counts.nodes, counts.tiles, area_of(largest) / (M * M));
    return map;
}

// ---- A small game ----

// With `all_real`, everyone is real at any distance. With `all_fight`, the stock limit of 40 fighters in all is lifted.
static string rules(int real_cap, bool all_real, bool all_fight) {
    std::ostringstream text;
    text << "[presence]\nreal_cap = " << real_cap << (all_real ? "\nreal_range = 1500\nbulk_range = 1500\nspawns_at_once = 400\n" : "\n")
         << "[density]\ncap = 4000\n"
         << "[types.stroller]\nfaction = 'townsfolk'\nneeds = ['play']\nsize = 1.8\n"
         << "[types.chaser]\nfaction = 'garrison'\nsight = { range = 30, angle = 360 }\n"
         << "tree.select = [{ if = 'target.known', task = 'approach', range = 1.5 }, { task = 'wait', time = '0.3 s' }]\n"
         << (all_fight ? "[tokens]\ncombat = 8000\n" : "");
    return text.str();
}

static pop_source source_of(const string &text) {
    auto source = blank<pop_source>();
    source.name = "timing.toml", source.data = text.data(), source.length = text.size();
    return source;
}

struct Game {
    struct Body { pop_object_id id; Vec at, facing; };
    struct Action { pop_command_id id; uint32_t outcome; float ends; };
    struct Stimulus { pop_name name; Vec at; pop_object_id source, target; };
    struct Answer { pop_ticket ticket; pop_bool clear; };

    const Map &map;
    string text;
    pop_content *content;
    pop_settings settings = blank<pop_settings>();
    pop_world *world;
    pop_output output = blank<pop_output>();
    vector<Body> bodies;
    vector<int> body_of;  // The row in `bodies` for each object index.
    vector<Action> playing, ended;
    vector<Stimulus> stimuli;
    vector<Answer> answers;
    vector<pop_object_id> npcs;
    vector<Vec> walk;  // What is left of the player's path, its next point last.
    pop_object_id player;
    pop_name shot, hit, near_miss, rounds;
    float clock = 0;
    size_t bursts = 0;

    Game(const Map &map, string rules, uint32_t objects, pop_level *level = nullptr) : map(map), text(rules), body_of(objects, -1) {
        pop_source source = source_of(text);
        OK(pop_content_parse(&source, 1, 1, nullptr, nullptr, &content));
        OK(pop_settings_default(&settings, lockstep));
        settings.objects = objects, settings.events = 65536;
        OK(pop_world_create(&host, level ? level : map.level, content, &settings, &world));
        shot = name("shot"), hit = name("hit"), near_miss = name("near_miss"), rounds = name("rounds");
        player = create("player", map.middle, true);
        add_body(player, map.middle);
    }
    Game(const Game &) = delete;
    ~Game() { pop_world_destroy(world), pop_content_destroy(content); }

    pop_name name(const char *word) { pop_name found; OK(pop_content_name(content, word, &found)); return found; }
    Body *body(pop_object_id id) {
        int row = id ? body_of[POP_OBJECT_INDEX(id)] : -1;
        return size_t(row) < bodies.size() && bodies[row].id == id ? &bodies[row] : nullptr;
    }
    void add_body(pop_object_id id, Vec at) { body_of[POP_OBJECT_INDEX(id)] = bodies.size(), bodies.push_back({id, at, {1, 0, 0}}); }
    Vec here() { return body(player)->at; }

    pop_object_id create(const char *type, Vec at, bool is_player = false) {
        auto object = blank<pop_new_object>();
        object.type_name = type, object.own_body = object.suspended = is_player, put(object.position, at);
        pop_object_id id;
        OK(pop_object_create(world, &object, &id));
        return id;
    }

    void move_player() {  // The player runs at 5 m/s between spots near the middle.
        Vec &at = body(player)->at;
        if (walk.empty()) {
            auto path = blank<pop_path>();
            walk.resize(256);
            OK(pop_world_path(world, nullptr, at.data(), map.around(map.middle, 0, 50 * M).data(), walk[0].data(), 256, nullptr, 0, &path));
            walk.resize(std::min<size_t>(path.count, 256)), std::reverse(walk.begin(), walk.end());
            return;
        }
        float share = std::min(1.0f, 5 * M * DT / std::max(apart(at, walk.back()), 1e-3f));
        for (int k = 0; k < 3; k++) at[k] += (walk.back()[k] - at[k]) * share;
        if (share == 1) walk.pop_back();
    }

    void obey(const pop_command &command) {
        Vec at{command.position[0], command.position[1], command.position[2]};
        Body *self = body(command.object), *target = body(command.target);
        if (command.kind == POP_COMMAND_SPAWN && !self) add_body(command.object, at);
        if (!self) return;
        if (command.kind == POP_COMMAND_TELEPORT) self->at = at;
        if (command.kind == POP_COMMAND_RELEASE) {
            *self = bodies.back();
            if (int &row = body_of[POP_OBJECT_INDEX(self->id)]; row == int(bodies.size()) - 1) row = self - bodies.data();
            bodies.pop_back();
        }
        if (command.kind != POP_COMMAND_START_ACTION || command.loops) return;
        playing.push_back({command.id, POP_OUTCOME_DONE, clock + pop_content_stand_in(content, command.name)});
        for (auto &parameter : command.parameters) {
            if (parameter.name != rounds || !target) continue;  // One shot, and one hit or miss, stand for a burst.
            stimuli.push_back({shot, self->at, self->id, 0}), bursts++;
            stimuli.push_back(uniform() < 0.3f ? Stimulus{hit, target->at, self->id, target->id} : Stimulus{near_miss, target->at, self->id, 0});
        }
    }

    // Plays one frame, and gives the time of `pop_world_step` alone.
    double step() {
        clock += DT, move_player();
        auto over = std::partition(playing.begin(), playing.end(), [&](auto &action) { return action.ends > clock; });
        ended.assign(over, playing.end()), playing.erase(over, playing.end());
        Vec camera = here();
        auto input = blank<pop_input>();
        input.seconds = DT, input.viewer_count = 1, input.viewer_positions.data = &camera;
        input.pose_count = bodies.size(), input.pose_objects = column(bodies, &Body::id);
        input.pose_positions = column(bodies, &Body::at), input.pose_facings = column(bodies, &Body::facing);
        input.outcome_count = ended.size(), input.outcome_commands = column(ended, &Action::id), input.outcome_kinds = column(ended, &Action::outcome);
        input.ray_answer_count = answers.size(), input.ray_answer_tickets = column(answers, &Answer::ticket), input.ray_answer_clear = column(answers, &Answer::clear);
        input.stimulus_count = stimuli.size(), input.stimulus_names = column(stimuli, &Stimulus::name), input.stimulus_positions = column(stimuli, &Stimulus::at);
        input.stimulus_sources = column(stimuli, &Stimulus::source), input.stimulus_targets = column(stimuli, &Stimulus::target);
        for (auto &one : phases) one.second = 0;
        double start = now();
        OK(pop_world_step(world, &input, &output));
        double took = now() - start;
        stimuli.clear(), answers.clear();
        for (size_t i = 0; i < output.commands.count; i++) obey(*POP_ROW(pop_command, output.commands, i));
        for (size_t i = 0; i < output.rays.count; i++) answers.push_back({POP_ROW(pop_ray, output.rays, i)->ticket, 1});
        for (size_t i = 0; i < output.intents.count; i++) {
            auto *intent = POP_ROW(pop_intent, output.intents, i);
            if (Body *self = body(intent->object))
                for (int k = 0; k < 3; k++) self->at[k] += intent->velocity[k] * DT, self->facing[k] = intent->facing[k];
        }
        return took;
    }
    void steps(int count) { while (count--) step(); }
    pop_stats stats() { auto stats = blank<pop_stats>(); OK(pop_world_stats(world, &stats)); return stats; }
};

// Each NPC gets about 12 m2 of a disc round the middle, of at least 30 m.
static float crowd_radius(int count) { return std::max(30.0f, std::sqrt(count * 12 / 3.14f)) * M; }

static void muster(Game &game, int count) {  // Two armies, in stripes 30 m wide, so that there are many fronts.
    const char *raiders[] = {"assault_raider", "assault_raider", "sniper_raider", "medic_raider"};
    const char *militia[] = {"assault_militia", "assault_militia", "sniper_militia", "medic_militia"};
    for (int i = 0; i < count; i++) {
        Vec at = game.map.around(game.map.middle, 0, crowd_radius(count));
        bool west = int(std::floor((at[0] - game.map.middle[0]) / (30 * M))) & 1;
        game.npcs.push_back(game.create((west ? raiders : militia)[i % 4], at));
    }
}

// ---- The step ----

// The mean distance from an NPC's body to the player's, in metres.
static double metres_to_player(Game &game) {
    Vec player = game.here();
    double sum = 0;
    for (auto &body : game.bodies) sum += apart(body.at, player);
    return sum / std::max<size_t>(game.bodies.size() - 1, 1) / M;
}

static void time_step(const Map &map, const string &section, int count, int frames) {
    rng.seed(count);
    bool chase = section == "step/chase", battle = section.find("battle") != string::npos;
    Game game(map, rules(count + 1, true, section == "step/battle-all"), count + 16);
    if (battle) muster(game, count);
    else for (int i = 0; i < count; i++) game.npcs.push_back(game.create(chase ? "chaser" : "stroller", map.around(map.middle, 0, crowd_radius(count))));
    Samples warm_up, steady;
    for (int frame = 0; frame < 240; frame++) warm_up.ms.push_back(game.step());

    std::map<const char *, double> total;
    string worst_phase;
    double worst = 0, moving = 0, fighting = 0, wait = 0, to_player = 0;
    size_t bursts = game.bursts;
    for (int frame = 0; frame < frames; frame++) {
        // Each chaser is told twice a second where the player is.
        for (int i = frame % 30; chase && i < count; i += 30) pop_object_add_threat(game.world, game.npcs[i], game.player, 10);
        double took = game.step();
        steady.ms.push_back(took);
        for (auto &one : phases) total[one.first] += one.second;
        if (took > worst) worst = took, worst_phase = dearest(phases, 1);
        for (size_t i = 0; i < game.output.intents.count; i++) {
            auto *intent = POP_ROW(pop_intent, game.output.intents, i);
            moving += std::hypot(intent->velocity[0], intent->velocity[1]) > 0.3f * M, fighting += intent->target != 0;
        }
        wait = std::max<double>(wait, game.stats().longest_route_wait);
        if (chase) to_player += metres_to_player(game) / frames;
    }
    char note[256];
    snprintf(note, sizeof note, "real=%d moving=%.0f%% targeting=%.0f%% bursts/s=%.0f route_wait=%.2fs top=%s worst=%s warm_up_max=%.2f",
             int(game.stats().real) - 1, 100 * moving / frames / count, 100 * fighting / frames / count, (game.bursts - bursts) / (frames * DT), wait,
             dearest(total, 1.0 / frames).c_str(), worst_phase.c_str(), *std::max_element(warm_up.ms.begin(), warm_up.ms.end()));
    char distance[32] = "";
    if (chase) snprintf(distance, sizeof distance, " to_player=%.1fm", to_player);
    steady.print(section, std::to_string(count) + " real", string(note) + distance);
}

// ---- All other calls ----

static void time_queries(Game &game, const string &section) {
    const Map &map = game.map;
    pop_world *world = game.world;
    auto run = [&](const string &what, int times, auto work) { measure(section, what, times, work); };
    vector<Vec> near, far, eyes;
    for (int i = 0; i < 4096; i++) near.push_back(map.around(game.here(), 0, 40 * M)), far.push_back(map.anywhere());
    for (Vec spot : near) spot[2] += 1.6f * M, eyes.push_back(spot);
    vector<Vec> points(4096);
    vector<float> costs(4096);
    vector<pop_object_id> found(game.settings.objects);
    vector<pop_bool> clear(4096);
    auto path = blank<pop_path>();
    auto route = blank<pop_route>();
    auto spot = blank<pop_spot>();
    size_t count;

    auto filter = blank<pop_object_filter>();
    put(filter.centre, game.here()), filter.radius = 10 * M;
    run("find_objects 10 m", 50, [&](int) { OK(pop_world_find_objects(world, &filter, found.data(), 64, &count)); });
    filter.radius = INFINITY;
    run("find_objects nearest 1 of all", 20, [&](int) { OK(pop_world_find_objects(world, &filter, found.data(), 1, &count)); });
    auto object = blank<pop_object>();
    run("object_get", 200, [&](int i) { OK(pop_object_get(world, game.npcs[i], &object)); });
    run("nearest_point", 200, [&](int i) { OK(pop_world_nearest_point(world, nullptr, near[i].data(), 3 * M, &spot)); });
    run("walk_line", 200, [&](int i) { OK(pop_world_walk_line(world, nullptr, near[i].data(), near[i + 1].data(), &spot)); });
    for (int radius : {10, 100})
        run("random_point " + std::to_string(radius) + " m", 50, [&](int i) { OK(pop_world_random_point(world, nullptr, near[i].data(), radius * M, i, &spot)); });
    run("path near", 200, [&](int i) { OK(pop_world_path(world, nullptr, near[i].data(), near[i + 1].data(), points[0].data(), 4096, nullptr, 0, &path)); });
    run("path far", 200, [&](int i) { OK(pop_world_path(world, nullptr, far[i].data(), far[i + 1].data(), points[0].data(), 4096, nullptr, 0, &path)); });
    run("route far", 200, [&](int i) { OK(pop_world_route(world, nullptr, far[i].data(), far[i + 1].data(), points[0].data(), 4096, &route)); });
    for (size_t goals : {8, 64, 1000}) {
        string each = " x" + std::to_string(goals);
        run("path_costs near" + each, 20, [&](int i) { OK(pop_world_path_costs(world, nullptr, near[2000 + i].data(), goals, {&near[i], 0}, costs.data())); });
        run("path_costs far" + each, goals > 64 ? 3 : 20, [&](int i) { OK(pop_world_path_costs(world, nullptr, near[i].data(), goals, {&far[i], 0}, costs.data())); });
        run("travel_costs far" + each, 20, [&](int i) { OK(pop_world_travel_costs(world, nullptr, near[i].data(), goals, {&far[i], 0}, costs.data(), nullptr)); });
    }
    for (size_t lines : {1, 128, 2000})
        run("test_lines x" + std::to_string(lines), 40, [&](int i) { OK(pop_world_test_lines(world, POP_LINE_SIGHT, lines, {&eyes[i], 0}, {&eyes[2000 + i], 0}, clear.data())); });
    for (const char *preset : {"gun_cover", "search"}) {
        auto query = blank<pop_position_query>();
        query.preset = game.name(preset), query.threat_count = 1;
        run(string("query_positions ") + preset, 50, [&](int i) {
            put(query.from, near[i]), query.threats.data = &near[i + 1];
            OK(pop_world_query_positions(world, &query, [](void *, const pop_candidate *) {}, nullptr));
        });
    }

    vector<pop_object_id> real;
    for (auto &body : game.bodies) if (body.id != game.player) real.push_back(body.id);
    run("explain", 50, [&](int i) { pop_bytes text; OK(pop_object_explain(world, real[i % real.size()], &text)); pop_bytes_free(&text); });
    pop_canvas *canvas;
    OK(pop_canvas_create(&canvas));
    auto drawing = blank<pop_drawing>();
    auto draw = [&](const char *what, uint32_t categories, float radius, int times) {
        auto filter = blank<pop_draw_filter>();
        filter.categories = categories, filter.radius = radius, put(filter.centre, game.here());
        run(what, times, [&](int) { OK(pop_world_draw(world, &filter, canvas, &drawing)); });
    };
    draw("draw cones+routes 60 m", 1u << POP_DRAW_CONES | 1u << POP_DRAW_ROUTES, 60 * M, 10);
    draw("draw default 60 m", 0, 60 * M, 10);
    draw("draw queries 60 m", 1u << POP_DRAW_QUERIES, 60 * M, 3);
    pop_canvas_destroy(canvas);
    uint64_t hash;
    run("hash", 5, [&](int) { OK(pop_world_hash(world, &hash)); });
    run("validate", 3, [&](int) { OK(pop_world_validate(world)); });
}

static void time_changes(Game &game, const string &section) {
    const Map &map = game.map;
    pop_world *world = game.world;
    auto run = [&](const string &what, int times, auto work) { measure(section, what, times, work); };
    auto frames = [&](const string &what, int count) {
        Samples samples;
        float wait = 0;
        while (count--) samples.ms.push_back(game.step()), wait = std::max(wait, game.stats().longest_route_wait);
        samples.print(section, what, "route_wait=" + std::to_string(wait).substr(0, 4) + "s");
    };
    vector<Vec> near;
    for (int i = 0; i < 1000; i++) near.push_back(map.around(game.here(), 0, 60 * M));
    frames("step, for reference", 60);
    for (size_t shots : {1, 16}) {
        Samples samples;
        for (int round = 0; round < 9; round++) {
            game.steps(3), game.stimuli.clear();
            while (game.stimuli.size() < shots)
                if (auto *from = game.body(game.npcs[rng() % game.npcs.size()])) game.stimuli.push_back({game.shot, from->at, from->id, 0});
            samples.ms.push_back(game.step());
        }
        samples.print(section, "step with shot stimuli x" + std::to_string(shots));
    }

    vector<pop_object_id> made(200);
    run("object_create", 200, [&](int i) { made[i] = game.create("stroller", near[i]); });
    game.steps(12);
    run("object_teleport", 200, [&](int i) { OK(pop_object_teleport(world, made[i], near[i + 200].data(), Vec{1, 0, 0}.data())); });
    run("object_remove", 200, [&](int i) { OK(pop_object_remove(world, made[i])); });

    auto volume = blank<pop_volume>();
    volume.kind = game.name("fire"), put(volume.size, {3 * M, 2 * M, 3 * M});
    for (int count : {30, 300}) {
        vector<pop_volume_id> volumes(count);
        string of = " (fire) of " + std::to_string(count);
        run("add_volume" + of, count, [&](int i) { put(volume.position, near[i]); OK(pop_world_add_volume(world, &volume, 0, &volumes[i])); });
        frames("  steps after those", 30);
        run("remove_volume" + of, count, [&](int i) { OK(pop_world_remove_volume(world, volumes[i])); });
        game.steps(60);
    }
    run("destroy_covers 5 m", 20, [&](int i) { OK(pop_world_destroy_covers(world, near[i].data(), 5 * M)); });

    vector<pop_area_id> areas(10);
    run("add_area 5 m, closed", 10, [&](int i) { OK(pop_world_add_area(world, {{near[i][0], near[i][1], near[i][2]}, 5 * M, INFINITY}, 0, &areas[i])); });
    frames("  steps after those", 60);
    run("remove_area", 10, [&](int i) { OK(pop_world_remove_area(world, areas[i])); });
    game.steps(60);

    // The ABI does not list links, so they are taken from routes.
    vector<std::array<uint32_t, 2>> links;
    for (int tries = 0; tries < 200 && links.size() < 20; tries++) {
        Vec points[512];
        auto route = blank<pop_route>();
        OK(pop_world_route(world, nullptr, map.anywhere().data(), map.anywhere().data(), points[0].data(), 512, &route));
        if (route.count < 4 || route.count > 512) continue;
        links.emplace_back();
        for (int end : {0, 1}) OK(pop_world_nearest_node(world, nullptr, points[route.count / 2 + end].data(), &links.back()[end]));
    }
    run("close_link", links.size(), [&](int i) { pop_world_close_link(world, links[i][0], links[i][1], 1, 0); });
    auto route = blank<pop_route>();
    run("route far, repair pending", 20, [&](int) { OK(pop_world_route(world, nullptr, map.anywhere().data(), map.anywhere().data(), nullptr, 0, &route)); });
    frames("  steps after those", 60);
    run("open_link", links.size(), [&](int i) { pop_world_open_link(world, links[i][0], links[i][1], 1); });
    game.steps(60);
    if (!links.empty()) run("close_link one way, the first", 1, [&](int) { pop_world_close_link(world, links[0][0], links[0][1], 0, 1); });
    frames("  steps after that", 90);

    // Props come last, since they slow all later frames.
    auto prop = blank<pop_prop>();
    put(prop.size, {4.5f * M, 1.5f * M, 1.8f * M});  // A car.
    for (int count : {10, 100, 1000}) {
        vector<pop_prop_id> props(count);
        string of = " of " + std::to_string(count);
        run("add_prop" + of, count, [&](int i) { put(prop.position, near[i]), put(prop.facing, {uniform(), uniform() + 0.1f, 0}); OK(pop_world_add_prop(world, &prop, &props[i])); });
        frames("  steps after those", 20);
        Samples moves, steps;
        for (int frame = 0; frame < 20; frame++) {
            moves.time([&] { for (int i = 0; i < 10; i++) near[i][0] += 10, OK(pop_world_move_prop(world, props[i], near[i].data(), prop.facing)); });
            steps.ms.push_back(game.step());
        }
        moves.print(section, "move_prop x10" + of), steps.print(section, "  steps meanwhile");
        run("remove_prop" + of, count, [&](int i) { OK(pop_world_remove_prop(world, props[i])); });
        frames("  steps after those", 60);
    }
}

static void time_whole_world(Game &game, const string &section) {
    pop_world *world = game.world;
    auto run = [&](const string &what, int times, auto work) { measure(section, what, times, work); };
    pop_bytes save{};
    run("save", 5, [&](int) { pop_bytes_free(&save); OK(pop_world_save(world, nullptr, 0, &save)); });
    auto memory = blank<pop_memory>();
    OK(pop_world_memory(world, &memory));
    printf("# %s: a save has %.2f MB, and the world %.0f MB\n", section.c_str(), save.length / 1e6, memory.total / 1e6);
    auto loaded = blank<pop_loaded>();
    run("load", 3, [&](int) { OK(pop_world_load(world, save.data, save.length, &loaded)); });
    pop_bytes_free(&save);
    Samples swaps, prepares, after;
    for (int i = 0; i < 3; i++) {
        pop_prepared_level *prepared;
        prepares.time([&] { OK(pop_prepared_level_create(&host, game.map.level, game.content, &prepared)); });
        swaps.time([&] { OK(pop_world_swap_level(world, prepared, nullptr)); });
        pop_prepared_level_destroy(prepared);
        for (int frame = 0; frame < 20; frame++) after.ms.push_back(game.step());
    }
    prepares.print(section, "prepared_level_create"), swaps.print(section, "swap_level"), after.print(section, "  steps after those");
    run("start_recording", 1, [&](int) { OK(pop_world_start_recording(world, 0)); });
    OK(pop_world_stop_recording(world));
    run("reload, one type added", 2, [&](int i) {
        string text = game.text + "[types.extra]\nwalk_speed = " + std::to_string(i + 1) + "\n";
        pop_source source = source_of(text);
        OK(pop_world_reload(world, &source, 1, 1, nullptr, nullptr, nullptr));
    });
    run("skip 1 min", 1, [&](int) { OK(pop_world_skip(world, 60)); });
    run("skip 8 min (8 game hours)", 1, [&](int) { OK(pop_world_skip(world, 480)); });
    run("pre_roll 10", 1, [&](int) { OK(pop_world_pre_roll(world, 10)); });
    run("world_create+destroy", 2, [&](int) { pop_world *other; OK(pop_world_create(&host, game.map.level, game.content, &game.settings, &other)); pop_world_destroy(other); });
}

// `real` NPCs are in a battle, and `others` stroll all over the level.
static void time_calls(const Map &map, const string &section, int real, int others) {
    for (bool changes : {false, true}) {  // The queries and the changes each get a fresh world.
        rng.seed(real);
        Game game(map, rules(real + 1, !others, false), real + others + 256);
        muster(game, real);
        for (int i = 0; i < others; i++) game.create("stroller", map.anywhere());
        game.steps(300);
        if (changes) time_changes(game, section);
        else time_queries(game, section), time_whole_world(game, section);
    }
}

static void time_level(const Map &map) {
    measure("level", "content_parse, stock", 3, [](int) { pop_content *content; OK(pop_content_parse(nullptr, 0, 1, nullptr, nullptr, &content)); pop_content_destroy(content); });
    pop_level *bare;
    OK(pop_level_without_tiles(map.level, &bare));
    Game game(map, rules(200, true, false), 256, bare);
    Samples tiles;
    for (int frame = 0; frame < 40; frame++) {
        game.step();
        for (size_t i = 0; i < std::min<size_t>(game.output.tiles.count, 8); i++) {
            pop_array file;
            OK(pop_level_tile(map.level, *POP_ROW(uint32_t, game.output.tiles, i), &file));
            tiles.time([&] { OK(pop_world_add_tile(game.world, file.data, file.count, nullptr)); });
        }
    }
    tiles.print("level", "add_tile");
    pop_level_destroy(bare);
}

int main(int argc, char **argv) {
    if (argc < 2) return fprintf(stderr, "usage: timing LEVEL [--only TEXT] [--sizes 50,200] [--frames 600] [--lockstep] [--write-level FILE]\n"), 2;
    string only, level_file, sizes = "50,200,1000,4000,8000";
    int frames = 600;
    for (int i = 2; i < argc; i++) {
        string flag = argv[i];
        if (flag == "--lockstep") lockstep = true;
        else if (flag == "--only" && i + 1 < argc) only = argv[++i];
        else if (flag == "--sizes" && i + 1 < argc) sizes = argv[++i];
        else if (flag == "--frames" && i + 1 < argc) frames = atoi(argv[++i]);
        else if (flag == "--write-level" && i + 1 < argc) level_file = argv[++i];
        else return fprintf(stderr, "unknown flag %s\n", argv[i]), 2;
    }
    if (!level_file.empty()) return write_level(open_level(argv[1], false), level_file);
    auto wanted = [&](const string &section) { return section.find(only) != string::npos; };
    Map map = survey(open_level(argv[1], wanted("level")));
    if (wanted("level")) time_level(map);
    for (const char *section : {"step/stroll", "step/chase", "step/battle", "step/battle-all"}) {
        std::istringstream list(sizes);
        for (string size; wanted(section) && std::getline(list, size, ',');) time_step(map, section, std::stoi(size), frames);
    }
    if (wanted("calls/200-real")) time_calls(map, "calls/200-real", 200, 0);
    if (wanted("calls/4000-real")) time_calls(map, "calls/4000-real", 4000, 0);
    if (wanted("calls/100k-objects")) time_calls(map, "calls/100k-objects", 200, 100000);
    pop_level_destroy(map.level);
}
