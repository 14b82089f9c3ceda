// An engine with its own thread pool, allocator, log and profiler, in centimetres with Z up. It overlaps each step with
// its own work, saves half-way, and loads that save into an empty scene.

#include <atomic>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <mutex>
#include <new>
#include <thread>
#include <vector>

#include "populace.h"

namespace {

void require(bool condition, const char *what) {
    if (!condition) {
        std::fprintf(stderr, "failed: %s\n", what);
        std::exit(1);
    }
}

void check(pop_status status) { require(status == POP_OK, pop_last_error()); }

template <typename Row, typename Visit> void for_each(const pop_array &rows, Visit visit) {
    for (size_t row = 0; row < rows.count; row++) visit(*POP_ROW(Row, rows, row));
}

template <typename Row, typename Field> pop_column column(const std::vector<Row> &rows, Field Row::*field) {
    return {rows.empty() ? nullptr : &(rows[0].*field), sizeof(Row)};
}

struct Heap {
    std::atomic<size_t> bytes{0}, calls{0};

    static void *allocate(void *user, size_t size, size_t alignment) {
        static_cast<Heap *>(user)->bytes += size;
        static_cast<Heap *>(user)->calls++;
        return ::operator new(size, std::align_val_t(alignment), std::nothrow);
    }

    static void free(void *user, void *memory, size_t size, size_t alignment) {
        static_cast<Heap *>(user)->bytes -= size;
        ::operator delete(memory, std::align_val_t(alignment));
    }
} heap;

class Pool {
  public:
    std::atomic<size_t> jobs_run{0}, zones{0};

    explicit Pool(int count) {
        while (count--) threads.emplace_back([this] { work(); });
    }

    // Jobs that are still queued are run, since that is what frees them.
    ~Pool() {
        submit(nullptr);
        for (auto &thread : threads) thread.join();
    }

    void submit(pop_job *job) {
        std::lock_guard lock(mutex);
        queue.push_back(job);
        ready.notify_all();
    }

  private:
    void work() {
        for (std::unique_lock lock(mutex);; lock.lock()) {
            ready.wait(lock, [this] { return !queue.empty(); });
            pop_job *job = queue.front();
            if (!job) return;
            queue.pop_front();
            lock.unlock();
            jobs_run++;
            pop_job_run(job);
        }
    }

    std::mutex mutex;
    std::condition_variable ready;
    std::deque<pop_job *> queue;
    std::vector<std::thread> threads;
};

struct Body {
    pop_object_id object;
    float position[3], facing[3];
};

class Scene {
  public:
    std::vector<Body> bodies;
    size_t actions = 0;

    void obey(const pop_command &command) {
        size_t &place = places[POP_OBJECT_INDEX(command.object)];
        if (command.kind == POP_COMMAND_SPAWN) {
            place = bodies.size();
            bodies.push_back({command.object, {command.position[0], command.position[1], command.position[2]}, {}});
        } else if (command.kind == POP_COMMAND_RELEASE) {
            bodies[place] = bodies.back();
            places[POP_OBJECT_INDEX(bodies.back().object)] = place;
            bodies.pop_back();
        } else if (command.kind == POP_COMMAND_START_ACTION) {
            actions++;
        }
    }

    void follow(const pop_intent &intent, float seconds) {
        Body &body = bodies[places[POP_OBJECT_INDEX(intent.object)]];
        for (int axis = 0; axis < 3; axis++) {
            body.position[axis] += intent.velocity[axis] * seconds;
            body.facing[axis] = intent.facing[axis];
        }
    }

  private:
    std::vector<size_t> places = std::vector<size_t>(16384);
};

// A square of streets 4 m apart, with a table at each crossing.
constexpr uint32_t SIDE = 50;

pop_level *build_town(const pop_host &host) {
    pop_level_builder *builder;
    check(pop_level_builder_create(&builder));
    for (uint32_t node = 0; node < SIDE * SIDE; node++) {
        const float position[] = {400.0f * float(node % SIDE), 400.0f * float(node / SIDE), 0}, east[] = {1, 0, 0};
        const uint32_t west = node - 1, south = node - SIDE;
        check(pop_level_builder_add_nodes(builder, 1, {position, 0}));
        check(pop_level_builder_add_links(builder, node % SIDE > 0, {&node, 0}, {&west, 0}, false));
        check(pop_level_builder_add_links(builder, node >= SIDE, {&node, 0}, {&south, 0}, false));
        char key[32];
        const char *label = node % 2 ? "table" : "stall";
        std::snprintf(key, sizeof key, "%s-%u", label, node);
        pop_new_static object;
        POP_INIT(object);
        object.key = key;
        object.label_count = object.slot_count = 1;
        object.labels.data = &label;
        object.slot_positions.data = position;
        object.slot_facings.data = east;
        check(pop_level_builder_add_static(builder, &object, nullptr));
    }
    pop_level *level;
    check(pop_level_builder_build(builder, &host, nullptr, nullptr, &level));
    check(pop_level_builder_destroy(builder));
    return level;
}

void play(pop_world *world, Scene &scene, int frames) {
    const float camera[] = {10000, 10000, 500};
    pop_input input;
    pop_output output;
    POP_INIT(input);
    POP_INIT(output);
    input.seconds = 1.0f / 60;
    input.viewer_count = 1;
    input.viewer_positions.data = camera;
    while (frames--) {
        input.pose_count = scene.bodies.size();
        input.pose_objects = column(scene.bodies, &Body::object);
        input.pose_positions = column(scene.bodies, &Body::position);
        input.pose_facings = column(scene.bodies, &Body::facing);
        check(pop_world_start_step(world, &input));
        // Here a game would render. This one waits for a little, so that the pool gets its turn.
        pop_bool done = false;
        for (int turn = 0; turn < 100 && !done; turn++) {
            std::this_thread::yield();
            check(pop_world_step_is_done(world, &done));
        }
        check(pop_world_finish_step(world, &output));
        require(output.bad_rows.count == 0, "every row of input is sound");
        for_each<pop_command>(output.commands, [&](auto &command) { scene.obey(command); });
        for_each<pop_intent>(output.intents, [&](auto &intent) { scene.follow(intent, input.seconds); });
    }
}

void run_game() {
    Pool pool(2);
    pop_host host;
    POP_INIT(host);
    host.up = POP_UP_Z;
    host.left_handed = true;
    host.units_per_metre = 100;
    host.threads = 3;
    host.user = &pool;
    host.submit = [](void *user, pop_job *job) { static_cast<Pool *>(user)->submit(job); };
    host.log = [](void *, pop_log_level, const char *line) { std::printf("populace: %s\n", line); };
    host.zone_begin = [](void *user, const char *) -> uint64_t { return static_cast<Pool *>(user)->zones++; };

    pop_level *level = build_town(host);
    pop_content *content;
    pop_world *world;
    // This town is denser than the default cap allows, and nobody would find a table with room.
    const char rules[] = "density.cap = 200";
    pop_source source;
    POP_INIT(source);
    source.name = "town.toml";
    source.data = rules;
    source.length = sizeof rules - 1;
    check(pop_content_parse(&source, 1, true, nullptr, nullptr, &content));
    check(pop_world_create(&host, level, content, nullptr, &world));
    for (uint32_t nth = 0; nth < 1500; nth++) {
        pop_new_object villager;
        POP_INIT(villager);
        villager.type_name = "villager";
        villager.position[0] = 400.0f * float(nth % SIDE);
        villager.position[1] = 400.0f * float(10 + nth / SIDE);
        check(pop_object_create(world, &villager, nullptr));
    }

    Scene scene, restored;
    play(world, scene, 600);
    const size_t warm = heap.calls;
    play(world, scene, 600);
    require(heap.calls == warm, "a frame allocates nothing");

    pop_bytes save;
    pop_loaded loaded;
    POP_INIT(loaded);
    check(pop_world_save(world, nullptr, 0, &save));
    check(pop_world_load(world, save.data, save.length, &loaded));
    for_each<pop_command>(loaded.commands, [&](auto &command) { restored.obey(command); });
    require(loaded.exact && restored.bodies.size() == scene.bodies.size(), "a load brings every body back");
    play(world, restored, 600);
    std::printf("%zu bodies, %zu actions, %zu jobs, %zu zones, %zu bytes in use, and a save of %zu bytes.\n",
                restored.bodies.size(), scene.actions, pool.jobs_run.load(), pool.zones.load(), heap.bytes.load(),
                save.length);
    require(restored.bodies.size() == 200 && scene.actions > 0, "the town is alive");
    require(pool.jobs_run > 0 && pool.zones > 0 && heap.bytes > 0, "the engine's own services are used");

    check(pop_bytes_free(&save));
    check(pop_world_destroy(world));
    check(pop_content_destroy(content));
    check(pop_level_destroy(level));
}

} // namespace

int main() {
    check(pop_set_allocator(Heap::allocate, Heap::free, &heap));
    run_game();
    require(heap.bytes < 4096, "the memory is given back");
}
