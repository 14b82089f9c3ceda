//! Each kernel on each back end, for tuning. Those whose peer is no system library are first checked against it.

use std::hint::black_box;

use bumpalo::Bump;
use criterion::Criterion;
use populace_bench::avoidance::Crowd;
use populace_bench::city::{Scene, city};
use populace_bench::cones::Cones;
use populace_bench::cover::CoverQueries;
use populace_bench::routes::Routes;
use populace_bench::{BATCH, paths, sight};
use populace_core::lanes::Simd;
use populace_nav::WINDOW;
use populace_nav::mesh::Finder;

fn tactics(criterion: &mut Criterion) {
    let cones = Cones::default();
    let covers = CoverQueries::default();
    let mut inside = [0; BATCH / 16];
    for simd in Simd::available() {
        cones.race(simd, 1).and(covers.race(simd, 1)).unwrap();
        let mut each_cone = cones.cones.iter().cycle();
        let mut each_fight = covers.fights.iter().cycle();
        criterion.bench_function(&format!("cones/{}", simd.name()), |bencher| {
            bencher.iter(|| cones.ours(simd, each_cone.next().unwrap(), black_box(&mut inside)));
        });
        criterion.bench_function(&format!("cover/{}", simd.name()), |bencher| {
            bencher.iter(|| covers.ours(simd, each_fight.next().unwrap()));
        });
    }
}

fn routes(criterion: &mut Criterion) {
    let routes = Routes::new(f32::INFINITY);
    let arena = Bump::new();
    routes.race_a_star(Simd::best(), 1).unwrap();
    let mut pairs = routes.pairs.iter().cycle();
    for simd in Simd::available() {
        for (name, limit) in [("cost", 0), ("window", WINDOW), ("whole", usize::MAX)] {
            let mut search = routes.routing.search(0, simd, limit, &arena);
            criterion.bench_function(&format!("route/{name}/{}", simd.name()), |bencher| {
                bencher.iter(|| {
                    let &(from, to) = pairs.next().unwrap();
                    if limit == 0 {
                        search.cost(from, to)
                    } else {
                        search.route(from, to).map(|(cost, _)| cost)
                    }
                });
            });
        }
    }
}

fn ground(criterion: &mut Criterion) {
    let crowd = Crowd::default();
    let scene = Scene::bake(&city(300.0));
    let segments = sight::segments(300.0, 10_000);
    let mut velocities = Vec::new();
    let mut clear = vec![false; segments.len()];
    let mut points = Vec::new();
    for simd in Simd::available() {
        crowd.race(simd, 1).unwrap();
        criterion.bench_function(&format!("avoidance/{}", simd.name()), |bencher| {
            bencher.iter(|| crowd.ours(simd, &mut velocities))
        });
        criterion.bench_function(&format!("sight/{}", simd.name()), |bencher| {
            bencher.iter(|| sight::ours(&scene, simd, &segments, &mut clear))
        });
    }
    let pairs = paths::pairs(&scene.mesh, 1000);
    let arena = Bump::new();
    let mut pairs = pairs.iter().cycle();
    let mut finder = Finder::new(&scene.mesh, paths::limit(&scene.mesh), &arena);
    criterion.bench_function("navmesh", |bencher| {
        bencher.iter(|| {
            paths::ours(
                &scene.mesh,
                &mut finder,
                *pairs.next().unwrap(),
                &mut points,
            )
        })
    });
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    tactics(&mut criterion);
    routes(&mut criterion);
    ground(&mut criterion);
    criterion.final_summary();
}
