//! `include_dir!` notices a file that changed, but not one that was added or removed.

fn main() {
    println!("cargo::rerun-if-changed=templates");
    println!("cargo::rerun-if-changed=components");
}
