fn main() {
    println!("cargo:rustc-env=GREETING=digest");
    println!("cargo:rerun-if-changed=build.rs");
}
