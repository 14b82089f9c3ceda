// Bakes a navmesh for a person with Recast, finds paths on it with Detour, and walks a crowd on it with DetourCrowd.

#include <DetourCrowd.h>
#include <DetourNavMesh.h>
#include <DetourNavMeshBuilder.h>
#include <DetourNavMeshQuery.h>
#include <Recast.h>

#include <algorithm>
#include <vector>

#ifdef DETOUR_FROM_SOURCE
#include <DetourAlloc.cpp>
#include <DetourCommon.cpp>
#include <DetourCrowd.cpp>
#include <DetourLocalBoundary.cpp>
#include <DetourNavMesh.cpp>
#include <DetourNavMeshBuilder.cpp>
#include <DetourNavMeshQuery.cpp>
#include <DetourNode.cpp>
#include <DetourObstacleAvoidance.cpp>
#include <DetourPathCorridor.cpp>
#include <DetourPathQueue.cpp>
#include <DetourProximityGrid.cpp>
#endif

namespace {

const float CELL = 0.15f, LAYER = 0.1f;
const int HEIGHT = 18, CLIMB = 6, RADIUS = 2, BORDER = RADIUS + 3;
// Large tiles give Detour the fewest polygons. A small level fits in one.
const int TILE = 854;

bool add_tile(dtNavMesh &mesh, int column, int row, const float *low, const float *high, const float *corners,
              const std::vector<int> &indices, const std::vector<unsigned char> &areas) {
    const int side = TILE + 2 * BORDER, count = int(areas.size());
    const float from[] = {low[0] + float(column * TILE - BORDER) * CELL, low[1], low[2] + float(row * TILE - BORDER) * CELL};
    const float to[] = {from[0] + float(side) * CELL, high[1] + 2, from[2] + float(side) * CELL};
    rcContext quiet(false);
    rcHeightfield solid;
    rcCompactHeightfield open;
    rcContourSet contours;
    rcPolyMesh polygons;
    if (!rcCreateHeightfield(&quiet, solid, side, side, from, to, CELL, LAYER) ||
        !rcRasterizeTriangles(&quiet, corners, 3 * count, indices.data(), areas.data(), count, solid, CLIMB))
        return false;
    rcFilterLowHangingWalkableObstacles(&quiet, CLIMB, solid);
    rcFilterLedgeSpans(&quiet, HEIGHT, CLIMB, solid);
    rcFilterWalkableLowHeightSpans(&quiet, HEIGHT, solid);
    rcPolyMeshDetail &detail = *rcAllocPolyMeshDetail();
    if (!rcBuildCompactHeightfield(&quiet, HEIGHT, CLIMB, solid, open) || !rcErodeWalkableArea(&quiet, RADIUS, open) ||
        !rcBuildDistanceField(&quiet, open) || !rcBuildRegions(&quiet, open, BORDER, 64, 1600) ||
        !rcBuildContours(&quiet, open, 1.3f, 0, contours) || !rcBuildPolyMesh(&quiet, contours, 6, polygons) ||
        !rcBuildPolyMeshDetail(&quiet, polygons, open, 1.0f, 0.2f, detail))
        return false;
    if (polygons.npolys == 0) return true;
    std::fill_n(polygons.flags, polygons.npolys, 1);

    dtNavMeshCreateParams tile = {};
    tile.verts = polygons.verts, tile.vertCount = polygons.nverts;
    tile.polys = polygons.polys, tile.polyCount = polygons.npolys, tile.nvp = polygons.nvp;
    tile.polyAreas = polygons.areas, tile.polyFlags = polygons.flags;
    tile.detailMeshes = detail.meshes;
    tile.detailVerts = detail.verts, tile.detailVertsCount = detail.nverts;
    tile.detailTris = detail.tris, tile.detailTriCount = detail.ntris;
    tile.walkableHeight = HEIGHT * LAYER, tile.walkableRadius = RADIUS * CELL, tile.walkableClimb = CLIMB * LAYER;
    tile.tileX = column, tile.tileY = row, tile.cs = CELL, tile.ch = LAYER, tile.buildBvTree = true;
    rcVcopy(tile.bmin, polygons.bmin), rcVcopy(tile.bmax, polygons.bmax);
    unsigned char *data;
    int size;
    return dtCreateNavMeshData(&tile, &data, &size) && dtStatusSucceed(mesh.addTile(data, size, DT_TILE_FREE_DATA, 0, nullptr));
}

}  // namespace

// Returns a query that lasts for the life of the process, or null.
extern "C" dtNavMeshQuery *detour_bake(const float *corners, const bool *walkable, int count, int limit) {
    rcContext quiet(false);
    std::vector<int> indices;
    for (int corner = 0; corner < 3 * count; corner++) indices.push_back(corner);
    std::vector<unsigned char> areas(walkable, walkable + count);
    rcClearUnwalkableTriangles(&quiet, 45, corners, 3 * count, indices.data(), count, areas.data());

    dtNavMeshParams layout = {};
    float high[3];
    rcCalcBounds(corners, 3 * count, layout.orig, high);
    layout.tileWidth = layout.tileHeight = TILE * CELL, layout.maxTiles = 128, layout.maxPolys = 1 << 15;
    dtNavMesh *mesh = dtAllocNavMesh();
    if (dtStatusFailed(mesh->init(&layout))) return nullptr;
    for (int row = 0; layout.orig[2] + float(row) * layout.tileHeight < high[2]; row++)
        for (int column = 0; layout.orig[0] + float(column) * layout.tileWidth < high[0]; column++)
            if (!add_tile(*mesh, column, row, layout.orig, high, corners, indices, areas)) return nullptr;
    dtNavMeshQuery *query = dtAllocNavMeshQuery();
    return dtStatusSucceed(query->init(mesh, limit)) ? query : nullptr;
}

// Returns the number of points in the straightened path between two ends, or zero if there is none.
extern "C" int detour_path(const dtNavMeshQuery *query, const float *ends, float reach, float *points, int capacity) {
    static const dtQueryFilter anywhere;
    // As ours does, it looks first at the polygons right there.
    const float close[] = {0.01f, 0.5f, 0.01f}, wide[] = {reach, reach, reach};
    const auto snap = [&](const float *end, float *point) {
        dtPolyRef found = 0;
        query->findNearestPoly(end, close, &anywhere, &found, point);
        if (!found) query->findNearestPoly(end, wide, &anywhere, &found, point);
        return found;
    };
    float from[3], to[3];
    dtPolyRef first = snap(ends, from), last = snap(ends + 3, to), corridor[2048];
    int length = 0, count = 0;
    if (first && last) query->findPath(first, last, from, to, &anywhere, corridor, &length, 2048);
    if (length && corridor[length - 1] == last)
        query->findStraightPath(from, to, corridor, length, points, nullptr, nullptr, &count, capacity);
    return count;
}

// Writes the corners of polygon number `nth`, counted over all tiles. Returns how many it has, or zero past the last polygon.
extern "C" int detour_polygon(const dtNavMeshQuery *query, int nth, float *corners) {
    const dtNavMesh *mesh = query->getAttachedNavMesh();
    for (int number = 0; number < mesh->getMaxTiles(); number++) {
        const dtMeshTile *tile = mesh->getTile(number);
        if (!tile->header) continue;
        if (nth >= tile->header->polyCount) {
            nth -= tile->header->polyCount;
            continue;
        }
        const dtPoly &polygon = tile->polys[nth];
        for (int corner = 0; corner < polygon.vertCount; corner++)
            rcVcopy(corners + 3 * corner, tile->verts + 3 * polygon.verts[corner]);
        return polygon.vertCount;
    }
    return 0;
}

// Returns a crowd with an agent at each start, which lasts for the life of the process, or null.
extern "C" dtCrowd *detour_crowd(const dtNavMeshQuery *query, const float *starts, int count, float radius, float speed) {
    dtCrowd *crowd = dtAllocCrowd();
    if (!crowd->init(count, radius, const_cast<dtNavMesh *>(query->getAttachedNavMesh()))) return nullptr;

    // The lowest of the four qualities of avoidance in Recast's demo.
    dtObstacleAvoidanceParams avoidance = *crowd->getObstacleAvoidanceParams(0);
    avoidance.velBias = 0.5f;
    avoidance.adaptiveDivs = 5;
    avoidance.adaptiveRings = 2;
    avoidance.adaptiveDepth = 1;
    crowd->setObstacleAvoidanceParams(0, &avoidance);

    dtCrowdAgentParams agent = {};
    agent.radius = radius;
    agent.height = HEIGHT * LAYER;
    agent.maxSpeed = speed;
    agent.maxAcceleration = 8;
    // The demo's range of 12 radii takes half as long again. At 5 radii, bodies begin to overlap.
    agent.collisionQueryRange = 6 * radius;
    // Anticipating turns brings more arrivals at little cost. Separation and the two optimisations of paths bring none.
    agent.updateFlags = DT_CROWD_OBSTACLE_AVOIDANCE | DT_CROWD_ANTICIPATE_TURNS;
    for (int index = 0; index < count; index++) {
        if (crowd->addAgent(starts + 3 * index, &agent) != index) return nullptr;
        if (crowd->getAgent(index)->state != DT_CROWDAGENT_STATE_WALKING) return nullptr;
    }
    return crowd;
}

// Gives an agent its whole path to `goal`, and returns whether there is one. `requestMoveTarget` would leave most agents of
// a large crowd waiting, since its queue searches only 100 nodes in a frame.
extern "C" bool detour_crowd_send(dtCrowd *crowd, const dtNavMeshQuery *query, int index, const float *goal) {
    const int CORRIDOR_POLYGONS = 255;
    dtCrowdAgent &agent = *crowd->getEditableAgent(index);
    const dtQueryFilter *filter = crowd->getFilter(0);
    query->findNearestPoly(goal, crowd->getQueryHalfExtents(), filter, &agent.targetRef, agent.targetPos);
    dtPolyRef path[CORRIDOR_POLYGONS];
    int length = 0;
    query->findPath(agent.corridor.getFirstPoly(), agent.targetRef, agent.npos, agent.targetPos, filter, path, &length,
                    CORRIDOR_POLYGONS);
    if (length == 0 || path[length - 1] != agent.targetRef) return false;
    agent.corridor.setCorridor(agent.targetPos, path, length);
    agent.targetState = DT_CROWDAGENT_TARGET_VALID;
    return true;
}

extern "C" void detour_crowd_update(dtCrowd *crowd, float seconds) { crowd->update(seconds, nullptr); }

// Writes the position of each agent.
extern "C" void detour_crowd_positions(dtCrowd *crowd, float *positions) {
    for (int index = 0; index < crowd->getAgentCount(); index++) rcVcopy(positions + 3 * index, crowd->getAgent(index)->npos);
}
