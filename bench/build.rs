//! Compiles the bridge to Recast, Detour and DetourCrowd.

fn main() {
    println!("cargo::rerun-if-changed=src/detour.cpp\ncargo::rerun-if-env-changed=POPULACE_RECAST");
    #[cfg(feature = "native-peers")]
    {
        let mut build = cc::Build::new();
        build.cpp(true).warnings(false).file("src/detour.cpp");
        match std::env::var_os("POPULACE_RECAST") {
            Some(root) => add_sources(&mut build, root.as_ref()),
            None => {
                build.flag("-isystem/usr/include/recastnavigation");
                for library in ["Recast", "DetourCrowd", "Detour"] {
                    println!("cargo::rustc-link-lib={library}");
                }
            }
        }
        build.compile("bridge");
    }
}

/// Detour is at its fastest with no assertions, and in one unit with its caller. Debian's library is neither.
#[cfg(feature = "native-peers")]
fn add_sources(build: &mut cc::Build, root: &std::path::Path) {
    let recast = std::fs::read_dir(root.join("Recast/Source"))
        .expect("POPULACE_RECAST is a checkout of Recast");
    build.files(recast.flatten().map(|entry| entry.path()));
    build.includes(
        [
            "Recast/Include",
            "Detour/Include",
            "Detour/Source",
            "DetourCrowd/Include",
            "DetourCrowd/Source",
        ]
        .map(|folder| root.join(folder)),
    );
    for name in ["NDEBUG", "RC_DISABLE_ASSERTS", "DETOUR_FROM_SOURCE"] {
        build.define(name, None);
    }
}
