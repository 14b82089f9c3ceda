//! Compiles the bridge to Recast and Detour.

fn main() {
    println!("cargo::rerun-if-changed=src/detour.cpp");
    #[cfg(feature = "native-peers")]
    {
        cc::Build::new()
            .cpp(true)
            .flag("-isystem/usr/include/recastnavigation")
            .file("src/detour.cpp")
            .compile("bridge");
        println!("cargo::rustc-link-lib=Recast\ncargo::rustc-link-lib=Detour");
    }
}
