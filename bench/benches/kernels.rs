//! Each kernel on each back end, for tuning. Each group first checks its answers against a peer.

use std::hint::black_box;

use bumpalo::Bump;
use criterion::Criterion;
use populace_bench::BATCH;
use populace_bench::cones::Cones;
use populace_bench::cover::CoverQueries;
use populace_bench::routes::Routes;
use populace_core::lanes::Simd;
use populace_nav::WINDOW;

fn tactics(criterion: &mut Criterion) {
    let (cones, covers, mut inside) = (Cones::default(), CoverQueries::default(), [0; BATCH / 16]);
    for simd in Simd::available() {
        cones.race(simd, 1).and(covers.race(simd, 1)).unwrap();
        let (mut each_cone, mut each_situation) = (cones.cones.iter().cycle(), covers.situations.iter().cycle());
        criterion.bench_function(&format!("cones/{}", simd.name()), |bencher| {
            bencher.iter(|| cones.ours(simd, each_cone.next().unwrap(), black_box(&mut inside)));
        });
        criterion.bench_function(&format!("cover/{}", simd.name()), |bencher| {
            bencher.iter(|| covers.ours(simd, *each_situation.next().unwrap()));
        });
    }
}

fn routes(criterion: &mut Criterion) {
    let (routes, arena) = (Routes::new(f32::INFINITY), Bump::new());
    routes.race_a_star(Simd::best(), 1).unwrap();
    let mut pairs = routes.pairs.iter().cycle();
    for simd in Simd::available() {
        for (name, limit) in [("cost", 0), ("window", WINDOW), ("whole", usize::MAX)] {
            let mut search = routes.routing.search(0, simd, limit, &arena);
            criterion.bench_function(&format!("route/{name}/{}", simd.name()), |bencher| {
                bencher.iter(|| {
                    let &(from, to) = pairs.next().unwrap();
                    if limit == 0 { search.cost(from, to) } else { search.route(from, to).map(|(cost, _)| cost) }
                });
            });
        }
    }
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    tactics(&mut criterion);
    routes(&mut criterion);
    criterion.final_summary();
}
