//! Tells the tests whether the outside data is there, so that those that need it show as ignored without it.

fn main() {
    println!("cargo::rerun-if-env-changed=POPULACE_DATA");
    println!("cargo::rustc-check-cfg=cfg(outside_data)");
    if std::env::var_os("POPULACE_DATA").is_some_and(|folder| !folder.is_empty()) {
        println!("cargo::rustc-cfg=outside_data");
    }
}
