//! The files that splitting writes. See `testdata/README.md`.

use std::fs;

use crate::llvm;
use crate::sandbox::{Sandbox, testdata};

#[test]
fn each_rule_of_splitting() {
    record_each_rule(|_| {});
}

#[test]
#[ignore = "needs LLVM 22"]
fn llvm_accepts_the_images_of_each_rule() {
    record_each_rule(|sandbox| llvm::verify_images(sandbox, "."));
}

fn record_each_rule(inspect: fn(&Sandbox)) {
    for entry in fs::read_dir(testdata("split")).unwrap() {
        let path = entry.unwrap().path();
        let text = fs::read_to_string(&path).unwrap();
        let mut record = String::new();
        for args in text.lines().filter_map(|line| line.strip_prefix("; RUN: ")) {
            let sandbox = Sandbox::new(&text);
            record += &sandbox.run(&format!("{args} -S in.ll -o out"));
            for name in sandbox.outputs(".") {
                record += &format!("==> {name} <==\n{}\n", sandbox.read(&name));
            }
            inspect(&sandbox);
        }
        assert!(!record.is_empty(), "{} has no RUN line", path.display());
        insta::assert_snapshot!(path.file_stem().unwrap().to_str().unwrap(), record);
    }
}

#[test]
fn example() {
    let sandbox = Sandbox::with_testdata("example/imaging.ll");
    let mut record = sandbox.run("split in.ll -o images --by kernel");
    for name in sandbox.outputs("images").iter().filter(|name| name.ends_with(".ll")) {
        record += &format!("==> {name} <==\n");
        let image = sandbox.read(&format!("images/{name}"));
        let headers =
            image.lines().filter(|line| line.starts_with("define") || line.starts_with('@'));
        record.extend(headers.map(|line| format!("{}\n", line.split(['(', '{']).next().unwrap())));
    }
    insta::assert_snapshot!(record + &sandbox.run("split in.ll -o together"));
}
